"""Ids: a kind's letter, a dash and 12 lower-case letters and digits."""

import os

from hub.errors import Invalid, NotFound

_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
_TO_ALPHANUMERIC = bytes.maketrans(b"+/", b"01")
_LISTED_BY = {
    "capture": "`chain inbox` lists them.",
    "evidence": "`chain show` lists the proposal's captures.",
    "proposal": "`chain proposals --status all` lists them.",
    "learning": "`chain learnings --status all` lists them.",
}


def new_id(kind: str) -> str:
    letters = [_ALPHABET[byte % len(_ALPHABET)] for byte in os.urandom(12)]
    return f"{kind}-{''.join(letters)}"


def derived_id(kind: str, material: bytes) -> str:
    """Return an id that is the same for the same material, on any machine."""
    return derived_ids(kind, [material])[0]


def derived_ids(kind: str, materials: list[bytes]) -> list[str]:
    """Return the derived id of each material. Nine bytes are just twelve letters, so all are spelled out at once."""
    # `capture` can mostly do without these two, and hashlib loads OpenSSL.
    import binascii
    import hashlib

    digests = [hashlib.blake2b(material, digest_size=9).digest() for material in materials]
    letters = binascii.b2a_base64(b"".join(digests), newline=False).translate(_TO_ALPHANUMERIC).lower().decode()
    return [f"{kind}-{letters[start : start + 12]}" for start in range(0, len(letters), 12)]


def pick_id(noun: str, typed: str, matches: list[str]) -> str:
    """Return the one id that `typed` means, among those that start with it."""
    if typed in matches:
        return typed
    if not matches or not typed:
        remedy = _LISTED_BY.get(noun, "Check the id.")
        raise NotFound(f"unknown_{noun}", f"No {noun} has the id {typed!r}.", remedy)
    if len(matches) > 1:
        choices = ", ".join(sorted(matches)[:10])
        raise Invalid("ambiguous_id", f"{typed!r} fits several: {choices}.", "Give more of the id.")
    return matches[0]
