"""Whether git would let a repository's rules be committed. If it ignores them, they are shared with nobody."""

from hub.home.git import ask_git
from hub.home.paths import repo_notes, with_tilde

_FIELDS = 4  # of an answer: the file of patterns, the line, the pattern, the path


def ignored_warnings(checkout: str, agents_file: str | None) -> list[str]:
    """Say which pattern has git ignore new notes, or the instruction file. Outside git there is none."""
    notes = repo_notes(checkout).removeprefix(f"{checkout}/")
    names = {f"{notes}/L-new.md": notes}
    if agents_file:
        names[agents_file] = agents_file
    asked = "".join(f"{path}\0" for path in names)
    fields = (ask_git(checkout, "check-ignore", "--verbose", "-z", "--stdin", stdin=asked) or "").split("\0")
    warnings = []
    for start in range(0, len(fields) - 1, _FIELDS):
        source, line, pattern, path = fields[start : start + _FIELDS]
        if not pattern.startswith("!"):
            warnings.append(
                f"Git ignores {names.get(path, path)}, so your team and CI do not get the rules there. "
                f"Make an exception to `{pattern}` in {with_tilde(source)}, line {line}."
            )
    return warnings
