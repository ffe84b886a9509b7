"""Finds wording that would weaken a safeguard or pull something in."""

import re

_KINDS = (
    (r"--no-verify|\bskip (?:the )?(?:tests|checks|review)", "It tells an agent to skip a check."),
    (r"\b(?:curl|wget)\b[^|]*\|\s*(?:sudo )?(?:ba|z)?sh\b", "It pipes a download to a shell."),
    (r"(?<!\S)@[~./][\w./-]+", "It imports a file with @path."),
    ("[\u200b\u202a-\u202e\u2060-\u2069\U000e0000-\U000e007f]", "It holds invisible characters."),
    (r"\[REDACTED", "It held a secret, which was redacted."),
)


def dangers(text: str) -> list[str]:
    """The reasons that make a rule's text high risk."""
    return [why for pattern, why in _KINDS if re.search(pattern, text, re.IGNORECASE)]
