"""What a scope's paths reach, given that some of them may start with `!`."""

from hub.delivery.tree import Tree
from hub.matching.globs import split_exclusions


def files_reached(tree: Tree, globs: tuple[str, ...]) -> set[str]:
    included, excluded = split_exclusions(globs)
    files: set[str] = set()
    for glob in included:
        files.update(tree.files.matching(glob))
    for glob in excluded:
        files.difference_update(tree.files.matching(glob))
    return files


def exclusions(globs: tuple[str, ...]) -> list[str]:
    """Return the globs that exclude, as they were written, for a fix to carry over."""
    return [glob for glob in globs if glob.strip().startswith("!")]
