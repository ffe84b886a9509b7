"""One line of `chain doctor` or `chain validate`. It lies here because the index reports broken notes so too."""

from dataclasses import dataclass
from typing import Literal

from hub.errors import HubError


@dataclass(frozen=True)
class Diagnosis:
    subject: str  # what was looked at: a part of the set-up, or a file
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""

    @classmethod
    def of_error(cls, subject: str, error: HubError) -> "Diagnosis":
        return cls(subject, "error", error.cause, error.remedy)
