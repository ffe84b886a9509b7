"""For which files Claude Code surely loads a rule file. It takes the globs for lines of a .gitignore.

`clients/rule_files.py` reads what a header means to say. This is for a hook, which has no time to import that, and
which must answer no wherever the client might.
"""

from hub.matching.globs import path_matches

NO_FOLDERS = "!*/"  # else a glob that fits a folder takes in all below it, whatever is excluded


def scope_of(text: str) -> list[str] | None:
    """Return the globs of a rule file, or None if it is always loaded."""
    header = text.partition("\n---")[0]
    if not header.lstrip().startswith("---"):
        return None
    globs: list[str] | None = None
    is_listing = False
    for line in map(str.strip, header.split("\n")):
        key, _, value = line.partition(":")
        if line.startswith("- "):
            value = line[2:]
        elif line:
            is_listing = key.strip("\"' ").lower() in ("paths", "globs")
        if is_listing:
            globs = [*(globs or ()), *_split(value.strip())]
    return None if globs == ["**"] else globs


def surely_match(globs: list[str], path: str) -> bool:
    excluded = [glob[1:] for glob in globs if glob.startswith("!") and glob != NO_FOLDERS]
    if any(_has_class(glob) or _fits(glob, path) or _fits(f"{glob}/**", path) for glob in excluded):
        return False
    return any(_fits(glob, path) for glob in globs if _is_plain_enough(glob))


def _split(value: str) -> list[str]:
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs: list[str] = []
    for piece in value.split(","):
        if globs and globs[-1].count("{") > globs[-1].count("}"):
            globs[-1] += f",{piece}"
        else:
            globs.append(piece)
    return [glob.strip().strip("\"'") for glob in globs if glob.strip()]


def _is_plain_enough(glob: str) -> bool:
    has_partial_stars = any("**" in segment and segment != "**" for segment in glob.split("/"))
    return not (glob.startswith(("!", "#", "./")) or has_partial_stars or _has_class(glob))


def _has_class(glob: str) -> bool:
    return "[" in glob.replace("\\[", "")


def _fits(glob: str, path: str) -> bool:
    glob = glob.replace("\\", "")
    return path_matches(glob if "/" in glob.removesuffix("/**") else f"**/{glob}", path)
