"""Where a repository's exports lie. Hooks read this, so it imports next to nothing."""

import os

from hub.home.text import slugify

FILE_PREFIX = "chain-"


def export_stem(learning_id: str) -> str:
    """Return the name of a learning's file, less its ending. A note from elsewhere may have any text for an id."""
    if len(learning_id) <= 60 and learning_id.isascii() and learning_id.replace("-", "").isalnum():
        return FILE_PREFIX + learning_id
    from zlib import crc32

    return f"{FILE_PREFIX}{slugify(learning_id)[:40]}-{crc32(learning_id.encode()):08x}"


def receipt_file(root: str, client: str) -> str:
    """Return the committed file which says that this repository keeps an export for the client."""
    return os.path.join(root, ".chain-hub", "exports", client)
