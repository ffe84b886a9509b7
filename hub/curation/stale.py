"""What to do about a stale learning: follow a rename, drop what is gone, retire it, or wait for another branch."""

from collections import Counter
from functools import cached_property, partial

from hub.checks.scoping import with_each_glob
from hub.curation.finding import AuditFinding, Fix
from hub.curation.reach import exclusions
from hub.delivery.staleness import Gone, listed, symbol_words, with_contents
from hub.delivery.tree import Paths, Tree
from hub.knowledge.learning import Learning
from hub.language.stance import has_negation
from hub.matching.globs import clean_glob
from hub.pipeline.review.changes import Changes

_TRUNKS = ("main", "master", "trunk")
_MOST_BRANCHES = 10
_MOST_FILES_NAMED = 5


def stale_findings(tree: Tree, stale: list[tuple[Learning, Gone]]) -> list[AuditFinding]:
    words: list[str] = []
    for _, gone in stale:
        for symbol in gone.symbols:
            words += symbol_words(symbol)
    branches = Branches(tree, words)
    return [_finding(tree, branches, learning, gone) for learning, gone in stale]


def _finding(tree: Tree, branches: "Branches", learning: Learning, gone: Gone) -> AuditFinding:
    globs = [*gone.paths, *gone.checked, *(f"{file}/**" for file in gone.files)]
    was_here = any(map(tree.lost.has, globs))
    if branch := branches.holding(globs, gone.symbols, trunk_only=was_here):
        return AuditFinding("stale", learning, f"{gone} The branch {branch} still has it, so nothing is proposed.")
    if not (was_here or gone.symbols) and (has_negation(learning.summary) or not gone.paths):
        return AuditFinding("stale", learning, f"{gone} Git does not show that it ever had, so nothing is proposed.")
    if gone == Gone(checked=gone.checked) and not _follow_rename(tree, learning, gone):
        return AuditFinding("stale", learning, f"{gone} They are scattered, so give the check its new paths yourself.")
    return AuditFinding("stale", learning, str(gone), (_fix(tree, learning, gone),))


def _fix(tree: Tree, learning: Learning, gone: Gone) -> Fix:
    scope = learning.applies_to
    if fix := _follow_rename(tree, learning, gone):
        return fix
    if gone.paths or gone.symbols:
        fix = _mend_scope(learning, gone)
    elif scope.paths or scope.symbols or all(file in tree.moved for file in gone.files):
        fix = Fix(learning, "confirm", "Confirm that it still holds without that evidence.")
    else:
        fix = None
    return fix or Fix(learning, "retire", "Retire it.")


def _follow_rename(tree: Tree, learning: Learning, gone: Gone) -> Fix | None:
    """Move its scope and its check to where git shows their files to be."""
    paths = list(dict.fromkeys(new for glob in gone.paths for new in _followed(tree, glob)))
    check = [with_each_glob(clause, partial(_followed_in_check, tree)) for clause in learning.check]
    moves_check = bool(gone.checked) and check != list(learning.check)
    steps = []
    scope = {}
    if paths:
        steps.append(f"its scope to {listed(paths)}")
        scope = {"paths": paths + list(exclusions(learning.applies_to.paths)), "symbols": _symbols_left(learning, gone)}
    if moves_check:
        steps.append(f"its check to {listed([new for glob in gone.checked for new in _followed(tree, glob)])}")
    if not steps:
        return None
    advice = f"Git shows a rename: move {' and '.join(steps)}."
    return Fix(learning, "move", advice, Changes(scope=scope, check=check if moves_check else None))


def _symbols_left(learning: Learning, gone: Gone) -> list[str]:
    return [symbol for symbol in learning.applies_to.symbols if symbol not in gone.symbols]


def _mend_scope(learning: Learning, gone: Gone) -> Fix | None:
    scope = learning.applies_to
    symbols = _symbols_left(learning, gone)
    paths = [] if gone.paths else list(scope.paths)
    # A rule that names its symbol is about that symbol, whichever file it was delivered for.
    about_it = any(symbol_words(symbol)[-1] in learning.summary for symbol in gone.symbols)
    if symbols or (paths and not about_it):
        advice = "Keep the part of its scope that is still there."
        return Fix(learning, "rescope", advice, Changes(scope={"paths": paths, "symbols": symbols}))
    return None


def _followed_in_check(tree: Tree, glob: str) -> list[str]:
    spelt = with_contents(glob)
    return [glob] if tree.files.has(spelt) else _followed(tree, spelt) or [glob]


def _followed(tree: Tree, glob: str) -> list[str]:
    """Return what a glob has become. One that had no files yet goes with its folder."""
    if moved := _moved_glob(tree, glob):
        return moved
    glob = clean_glob(glob)
    folder = _folder_of(glob)
    if not folder or tree.lost.has(glob) or tree.files.has(f"{folder}**"):
        return []
    folders = [new.removesuffix("**") for new in _moved_glob(tree, f"{folder}**") if new.endswith("/**")]
    return [new + glob.removeprefix(folder) for new in folders]


def _folder_of(glob: str) -> str:
    return "".join(glob.replace("?", "*").partition("*")[0].rpartition("/")[:2])


def _moved_glob(tree: Tree, glob: str) -> list[str]:
    """Return the glob in its new folder if most of its files moved together, or else a few new names."""
    glob = clean_glob(glob)
    moves = {old: tree.moved[old] for old in tree.lost.matching(glob) if old in tree.moved}
    if not moves or glob in moves:
        return list(moves.values())
    folder = _folder_of(glob)
    tails = ((f"/{new}", "/" + old.removeprefix(folder)) for old, new in moves.items())
    folders = Counter(new.removesuffix(tail) for new, tail in tails if new.endswith(tail))
    for new_folder, count in folders.most_common(1):
        if new_folder and 2 * count >= len(moves):
            return [f"{new_folder[1:]}/{glob.removeprefix(folder)}"]
    return sorted(set(moves.values())) if len(moves) <= _MOST_FILES_NAMED else []


class Branches:
    """The other branches. Code that the trunk has is not gone; nor is code that this branch has yet to merge."""

    def __init__(self, tree: Tree, words: list[str]) -> None:
        self._tree = tree
        self._words = sorted(set(words))
        self._files: dict[str, Paths] = {}
        self._found: dict[str, dict[str, str]] = {}

    def holding(self, globs: list[str], symbols: tuple[str, ...], *, trunk_only: bool) -> str | None:
        """Return the name of a branch that has any of the files or symbols."""
        refs = self._trunk if trunk_only else self._trunk + self._unmerged
        for ref in dict.fromkeys(refs):
            if any(self._files_of(ref).has(glob) for glob in globs) or any(self._has(ref, each) for each in symbols):
                return ref.split("/", 2)[2]
        return None

    def _has(self, ref: str, symbol: str) -> bool:
        if ref not in self._found:
            self._found[ref] = self._tree.search(self._words, [ref]) or {}
        words = symbol_words(symbol)
        # An old branch still has what this one has since removed.
        return all(word in self._found[ref] for word in words) and (
            ref in self._trunk or not self._tree.once_said(words[-1])
        )

    def _files_of(self, ref: str) -> Paths:
        if ref not in self._files:
            listing = self._tree.ask("ls-tree", "-r", "-z", "--name-only", ref) or ""
            self._files[ref] = Paths(listing.split("\0")[:-1])
        return self._files[ref]

    @cached_property
    def _trunk(self) -> list[str]:
        """Return the trunk's ref in a list, which is empty on the trunk itself."""
        default = self._lines("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
        names = [*(ref.removeprefix("refs/remotes/origin/") for ref in default), *_TRUNKS]
        wanted = [f"refs/{kind}/{name}" for name in names for kind in ("heads", "remotes/origin")]
        present = self._lines("for-each-ref", "--format=%(refname)", *wanted)
        trunk = [ref for ref in wanted if ref in present][:1]
        return [] if trunk == self._lines("symbolic-ref", "-q", "HEAD") else trunk

    @cached_property
    def _unmerged(self) -> list[str]:
        newest = ("--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--no-merged=HEAD")
        return self._lines("for-each-ref", "--format=%(refname)", *newest, "refs/heads", "refs/remotes")

    def _lines(self, *args: str) -> list[str]:
        return (self._tree.ask(*args) or "").split("\n")[:-1]
