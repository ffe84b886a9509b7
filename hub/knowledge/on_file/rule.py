"""A rule that a person wrote in an instruction file or a client's rule file."""

from dataclasses import dataclass

_OUTSIDE = ("~/", "/", "../")


@dataclass(frozen=True)
class WrittenRule:
    text: str  # its words on one line, with as much of its lead-in as it needs to stand alone
    file: str  # as users see it: relative to the checkout, else `~/…`
    path: str  # absolute
    line: int  # its first, from 1
    last_line: int
    source: str  # those lines as they are written, less the last line end
    form: str  # bullet, paragraph, row, heading or note
    heading: str = ""  # the nearest above it
    paths: tuple[str, ...] = ()  # the scope of its file, as globs from the project's root
    is_private: bool = False  # auto-memory or `*.local.md`, which never goes into a repository
    is_whole: bool = True  # whether those lines hold nothing else, so that removing them loses only this rule
    is_rule: bool = True  # false for a statement that only describes, as "Tests live in tests/" does
    is_managed: bool = False  # in a block that another tool writes, and would write again
    loading: str = "always"  # when its own client loads the file: always, by_path or on_request
    loaded_through: tuple[str, ...] = ()  # the files that clients look for and that are, link to or import its file
    lead: str = ""  # the words that `text` takes from above it
    context: tuple[str, ...] = ()  # all the headings and items that it stands under, outermost first
    code: str = ""  # the block of code that it introduces

    @property
    def id(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_outside(self) -> bool:
        return self.file.startswith(_OUTSIDE)


@dataclass(frozen=True)
class RuleFile:
    """A file that holds rules, and what they inherit from it."""

    file: str
    path: str
    kind: str = "instructions"  # or `memory`, or the name of a format in `clients/rule_files.py`
    folder: str = ""  # the part of the project that it speaks of; empty for the whole
    paths: tuple[str, ...] = ()
    is_private: bool = False
    loading: str = "always"
    loaded_through: tuple[str, ...] = ()


def is_private(file: str) -> bool:
    """Return whether a file's name, as `WrittenRule.file` has it, shows that it is one person's own."""
    return file.lower().endswith(".local.md") or file.startswith(_OUTSIDE)
