"""What a repository's history shows, read from its files without starting git."""

import os

from hub.home.checkouts import Checkout
from hub.home.files import names_in
from hub.home.git_config import read_text

_INDEX_HEADER = 8  # bytes; then come 256 running counts by first byte, and the sorted names
_COUNT = 4


def has_any_commit(checkout: Checkout, commits: list[str]) -> bool:
    if checkout.git_folder is None:
        return False
    objects = os.path.join(checkout.git_folder, "objects")
    return any(_has(objects, commit) for commit in commits)


def is_a_clone(checkout: Checkout) -> bool:
    first_entry = read_text(f"{checkout.git_folder}/logs/HEAD").partition("\n")[0]
    return "\tclone: " in first_entry


def _has(objects: str, commit: str) -> bool:
    packs = os.path.join(objects, "pack")
    try:
        name = bytes.fromhex(commit)
        if os.path.isfile(os.path.join(objects, commit[:2], commit[2:])):
            return True
        return bool(name) and any(_lists(os.path.join(packs, file), name) for file in names_in(packs, suffix=".idx"))
    except (OSError, ValueError):
        return False


def _lists(index_file: str, name: bytes) -> bool:
    with open(index_file, "rb") as index:
        index.seek(_INDEX_HEADER)
        counts = bytes(_COUNT) + index.read(256 * _COUNT)
        at = name[0] * _COUNT
        first = int.from_bytes(counts[at : at + _COUNT])
        end = int.from_bytes(counts[at + _COUNT : at + 2 * _COUNT])
        index.seek(first * len(name), os.SEEK_CUR)
        return name in index.read(min(end - first, 2**20) * len(name))
