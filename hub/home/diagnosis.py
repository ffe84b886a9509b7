"""One line of `chain doctor` or `chain validate`. Each part of Chain reports on itself in this form."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    subject: str  # what was looked at: a part of the set-up, or a file
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""
