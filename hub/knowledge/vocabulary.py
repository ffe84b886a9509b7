"""The tokenizer for a few texts: the library's own, given only the pieces that occur in the text at hand.

Indexing all 30,000 pieces takes longer than running the model on a prompt. A piece that is no part of a word cannot
be chosen for it, so leaving such pieces out changes nothing.
"""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

_ID = "<i4"


def packed(tokenizer: "Tokenizer") -> bytes:
    """Return a WordPiece tokenizer as a line of settings, its pieces in order and at one width, and their ids."""
    import numpy as np

    settings = json.loads(tokenizer.to_str())
    ids = {piece.encode(): number for piece, number in settings["model"]["vocab"].items()}
    settings["model"]["vocab"] = {}
    ordered = sorted(ids)
    pieces = np.array(ordered)
    head = json.dumps([settings, len(pieces), pieces.itemsize])
    return f"{head}\n".encode() + pieces.tobytes() + np.array([ids[piece] for piece in ordered], _ID).tobytes()


class Vocabulary:
    """A packed tokenizer."""

    def __init__(self, content: bytes) -> None:
        import numpy as np

        start = content.index(b"\n") + 1
        self._settings, count, width = json.loads(content[:start])
        self._pieces = np.frombuffer(content, f"S{width}", count, offset=start)
        self._ids = np.frombuffer(content, _ID, count, offset=start + self._pieces.nbytes)
        self._without_pieces = self._tokenizer({})

    def encode(self, text: str) -> "Encoding":
        import numpy as np

        tails = np.array(self._tails(text), self._pieces.dtype)
        wanted = np.concatenate([tails.astype(f"S{length}") for length in range(1, tails.itemsize + 1)])
        rows = self._pieces.searchsorted(wanted).clip(max=len(self._pieces) - 1)
        found = set(rows[self._pieces[rows] == wanted].tolist())
        return self._tokenizer({self._pieces[row].decode(): int(self._ids[row]) for row in found}).encode(text)

    def _tokenizer(self, ids: dict[str, int]) -> "Tokenizer":
        from tokenizers import Tokenizer

        model: dict[str, Any] = self._settings["model"] | {"vocab": ids}
        return Tokenizer.from_str(json.dumps(self._settings | {"model": model}))

    def _tails(self, text: str) -> list[bytes]:
        """Return the markers, and each word from each of its letters on. Any piece of the text begins one of these."""
        normalised = self._without_pieces.normalizer.normalize_str(text)
        words = {word for word, _ in self._without_pieces.pre_tokenizer.pre_tokenize_str(normalised)}
        prefix = self._settings["model"]["continuing_subword_prefix"]
        width = self._pieces.itemsize
        tails = words | {token["content"] for token in self._settings["added_tokens"]}
        for word in words:
            tails.update([prefix + word[start : start + width] for start in range(1, len(word))])
        return sorted(tail.encode() for tail in tails)  # in order, they are looked up faster
