"""Where in a checkout clients look for rules."""

import os
from dataclasses import dataclass
from itertools import islice

from hub.clients.rule_formats import FORMATS, INSTRUCTION_FILES, PLAIN_FILES
from hub.home.git import ask_git, project_files
from hub.language.words import word_set

INSTRUCTIONS, MEMORY = "instructions", "memory"
_PLAIN = dict.fromkeys(INSTRUCTION_FILES, INSTRUCTIONS) | PLAIN_FILES
_ENDINGS = (".md", ".mdc", ".txt", "rules")
# What lies in these was written for another project.
_FOREIGN = word_set("""
    node_modules bower_components vendor vendored third_party third-party site-packages .venv venv .git
    fixtures __fixtures__ testdata skills
""")
_MOST_FOLDERS = 5000  # outside git, where nothing says which folders matter


@dataclass(frozen=True)
class ClientFile:
    """A file that a client looks for by itself."""

    name: str  # from the checkout's root
    kind: str
    folder: str  # the part of the project that it speaks of


def places_in(root: str) -> list[ClientFile]:
    """Return the checkout's rule files, outermost first. Those of the root count even if git ignores them."""
    names = [name for name in _PLAIN if os.path.lexists(os.path.join(root, name))]
    for form in FORMATS.values():
        names += _walk(root, form.folder)
    names += sorted(name for name in _listed(root) if name.endswith(_ENDINGS))
    places = [place for place in map(place_of, dict.fromkeys(names)) if place]
    ours = [place for place in places if _FOREIGN.isdisjoint(place.folder.split("/"))]
    return sorted(ours, key=lambda place: len(place.folder))


def place_of(name: str) -> ClientFile | None:
    """Return what a client takes the file of this name for, if anything."""
    rooted = f"/{name}"
    for form in FORMATS.values():
        folder, inside, _ = rooted.partition(f"/{form.folder}/")
        if inside and name.endswith(form.endings):
            return ClientFile(name, form.name, folder[1:])
    for ending, kind in _PLAIN.items():
        if rooted.endswith(f"/{ending}"):
            return ClientFile(name, kind, name.removesuffix(ending).rstrip("/"))
    return None


def ignored_among(root: str, names: list[str]) -> set[str]:
    answer = ask_git(root, "check-ignore", "-z", "--stdin", stdin="\0".join(names)) if names else None
    return set((answer or "").split("\0"))


def main_root_of(root: str) -> str:
    """Return the checkout of which this one is a worktree, else itself."""
    if not os.path.isfile(os.path.join(root, ".git")):
        return root
    common = (ask_git(root, "rev-parse", "--git-common-dir") or "").rstrip("\n")
    folder = os.path.realpath(os.path.join(root, common))
    return os.path.dirname(folder) if os.path.basename(folder) == ".git" else root


def _listed(root: str) -> list[str]:
    """List the project's files, and the ignored personal ones among them. Git enters no nested repository."""
    files = project_files(root)
    if files is None:
        return _walk(root, "")
    ignored = ask_git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
    return files + [name for name in ignored.split("\0") if name.endswith(".local.md")]


def _walk(root: str, start: str) -> list[str]:
    """List the files under a folder. Links are followed only in a folder of rules, where people share them so."""
    found = []
    seen: set[str] = set()
    for folder, inner, names in islice(os.walk(os.path.join(root, start), followlinks=bool(start)), _MOST_FOLDERS):
        real = os.path.realpath(folder)
        is_nested_repository = not start and seen and ".git" in inner + names
        if real in seen or is_nested_repository:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if name not in _FOREIGN)
        found += [os.path.relpath(os.path.join(folder, name), root) for name in sorted(names)]
    return found
