"""A rule that a person wrote in an instruction file or a client's rule file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WrittenRule:
    text: str  # its words on one line, with as much of its lead-in as it needs to stand alone
    file: str  # as users see it: relative to the checkout, else `~/…`
    path: str  # absolute
    line: int  # its first, from 1
    last_line: int
    source: str  # those lines as they are written, less the last line end
    form: str  # bullet, paragraph, row or note
    heading: str = ""  # the nearest above it
    paths: tuple[str, ...] = ()  # the scope of its file, as globs from the project's root
    is_private: bool = False  # auto-memory or `*.local.md`, which never goes into a repository
    is_whole: bool = True  # whether those lines hold nothing else, so that removing them loses only this rule

    @property
    def id(self) -> str:
        return f"{self.file}:{self.line}"
