"""What a rule's globs have become, by the renames that git shows."""

from collections import Counter
from dataclasses import dataclass

from hub.delivery.staleness import with_contents
from hub.delivery.tree import Tree
from hub.matching.globs import clean_glob, expand_braces

_MOST_FILES_NAMED = 5


@dataclass(frozen=True)
class Renames:
    """`is_exact` keeps a glob out of a folder that had files of its own, on which a check would stop honest work."""

    tree: Tree
    is_exact: bool

    def follow(self, glob: str) -> list[str]:
        """Return the globs for where its files are now, which may be itself. An exclusion stays one."""
        sign = "!" if glob.strip().startswith("!") else ""
        plain = clean_glob(glob.strip().removeprefix("!"))
        parts = expand_braces(plain) if "{" in folder_of(plain) else [plain]
        followed = [new for part in parts for new in self._new_places(part) or [part]]
        return [glob] if followed == parts else [sign + new for new in followed]

    def _new_places(self, glob: str) -> list[str]:
        tree = self.tree
        if glob not in tree.lost:
            glob = with_contents(glob)
        if tree.files.has(glob):
            return []
        if tree.lost.has(glob):
            return self._moved(glob)
        # It had no files yet, so it goes with the nearest folder that had.
        folder = folder_of(glob)
        while folder and not tree.lost.has(f"{folder}**"):
            folder = folder_of(folder[:-1])
        if not folder or tree.files.has(f"{folder}**"):
            return []
        folders = [new.removesuffix("**") for new in self._moved(f"{folder}**") if new.endswith("/**")]
        return [new + glob.removeprefix(folder) for new in folders]

    def _moved(self, glob: str) -> list[str]:
        """Return the glob in its new folder if most of its files moved together, or else a few new names."""
        tree = self.tree
        moves = {old: tree.moved[old] for old in tree.lost.matching(glob) if old in tree.moved}
        if not moves or glob in moves:
            return list(moves.values())
        folder = folder_of(glob)
        tails = ((f"/{new}", "/" + old.removeprefix(folder)) for old, new in moves.items())
        folders = Counter(new.removesuffix(tail) for new, tail in tails if new.endswith(tail))
        for new_folder, count in folders.most_common(1):
            moved = f"{new_folder[1:]}/{glob.removeprefix(folder)}"
            is_most = new_folder and 2 * count >= len(moves)
            if is_most and not (self.is_exact and tree.when_it_had(min(moves)).has(moved)):
                return [moved]
        return sorted(set(moves.values())) if len(moves) <= _MOST_FILES_NAMED else []


def folder_of(glob: str) -> str:
    """Return the folders before a glob's first wildcard, with their last slash."""
    return "".join(glob.replace("?", "*").partition("*")[0].rpartition("/")[:2])
