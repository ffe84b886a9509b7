"""Reads the tables of secrets and of what resembles them. Values are made from a seed, so no file holds one.

In a row, `«hex:32»` stands for 32 random characters of an alphabet and `«pass»` for a password of some habit. `⏎` is a
line break, and `‸` is dropped: it keeps a scanner from taking the row for a leak.
"""

import random
import re
import string
import uuid
from dataclasses import dataclass
from pathlib import Path

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "b64": _ALNUM + "+/",
    "url": _ALNUM + "-_",
    "hex": "0123456789abcdef",
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + "234567",
    "letters": string.ascii_letters,
    "digits": string.digits,
}
_WORDS = ("maple", "otter", "granite", "violet", "harbor", "falcon", "meadow", "copper", "tundra", "lantern", "pickle")
_PIECE = 6  # so many characters of a secret, left in a row, are a leak


@dataclass(frozen=True)
class Case:
    form: str
    text: str
    values: list[str]

    def leaks_in(self, masked: str) -> bool:
        """Return whether a piece of the secret is left. Of a value in parts, the longest is the secret."""
        secret = max(self.values, key=len)
        pieces = [secret[at : at + _PIECE] for at in range(len(secret) - _PIECE + 1)]
        return any(piece in masked and piece not in self.form for piece in pieces)


def cases(table: str, seeds: int) -> list[Case]:
    """Return each form of a table, filled in once for each seed."""
    file = Path(__file__).parent / "data" / f"secrets-{table}.txt"
    rows = file.read_text("utf-8").splitlines()
    found = []
    for before, row in zip(["", *rows], rows, strict=False):
        if row and not _is_heading(before, row):
            found += [_filled(row, seed) for seed in range(seeds)]
    return found


def _is_heading(before: str, row: str) -> bool:
    return row.startswith("# ") and (not before or before.startswith("# "))


def _filled(form: str, seed: int) -> Case:
    chance = random.Random(f"{seed} {form}")
    values = []

    def fill(match: re.Match[str]) -> str:
        values.append(_value(match[1], chance))
        return values[-1]

    text = re.sub("«(.+?)»", fill, form).replace("⏎", "\n").replace("‸", "")
    return Case(form, text, values)


def _value(kind: str, chance: random.Random) -> str:
    alphabet, _, length = kind.partition(":")
    if length:
        return "".join(chance.choices(_ALPHABETS[alphabet], k=int(length)))
    words = chance.sample(_WORDS, 4)
    number = chance.randrange(10, 2030)
    noise = "".join(chance.choices(_ALNUM, k=12))
    passwords = [f"{words[0]}{number}", f"{words[0].title()}{number}!", f"{words[0].title()}_{words[1]}{number}"]
    values = {
        "pass": chance.choice([*passwords, f"{noise[:5]}{number % 10}{noise[5:]}"]),
        "symbols": f"{noise[:4]}{chance.choice('!#%&*^')}{number}{noise[4:8]}{chance.choice('$@(;=+')}{noise[8:]}",
        "word": words[0] + words[1],
        "slug": "-".join(words[:3]),
        "phrase": " ".join(words),
        "uuid": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
    }
    return values[kind]
