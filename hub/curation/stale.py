"""What to do about a stale learning: follow a rename, drop what is gone, retire it, or wait for another branch."""

from functools import cached_property

from hub.checks.scoping import with_each_glob
from hub.curation.finding import AuditFinding, Fix
from hub.curation.renames import Renames, folder_of
from hub.delivery.staleness import Gone, listed, symbol_words
from hub.delivery.tree import Tree
from hub.knowledge.learning import Learning
from hub.language.stance import has_negation
from hub.pipeline.review.changes import Changes

_TRUNKS = ("main", "master", "trunk")
_MOST_BRANCHES = 10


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
    if not set(learning.adopted_paths).isdisjoint([*gone.paths, *gone.checked]):
        advice = f"Its paths come from {learning.adopted_from}. Chain follows when they change there."
        return AuditFinding("stale", learning, f"{gone} {advice}")
    move = _follow_rename(tree, learning, gone)
    if not move and gone == Gone(checked=gone.checked):
        return AuditFinding("stale", learning, f"{gone} They lie among others now, so give the check new paths.")
    return AuditFinding("stale", learning, str(gone), (move or _fix(tree, learning, gone),))


def _fix(tree: Tree, learning: Learning, gone: Gone) -> Fix:
    scope = learning.applies_to
    if gone.paths or gone.symbols:
        fix = _mend_scope(learning, gone)
    elif scope.paths or scope.symbols or all(file in tree.moved for file in gone.files):
        fix = Fix(learning, "confirm", "Confirm that it still holds without that evidence.")
    else:
        fix = None
    return fix or Fix(learning, "retire", "Retire it.")


def _follow_rename(tree: Tree, learning: Learning, gone: Gone) -> Fix | None:
    """Move its scope and its check to where git shows their files to be."""
    if not (gone.paths or gone.checked):
        return None
    renames = Renames(tree, is_exact=bool(learning.check))
    old_paths = learning.applies_to.paths
    paths = list(dict.fromkeys(new for glob in old_paths for new in renames.follow(glob) if new not in gone.paths))
    new_paths = [glob for glob in paths if glob not in old_paths and not glob.startswith("!")]
    new_checked = [new for glob in gone.checked for new in renames.follow(glob) if new != glob]
    steps = [f"its {part} to {listed(new)}" for part, new in (("scope", new_paths), ("check", new_checked)) if new]
    if not steps:
        return None
    advice = f"Git shows a rename: move {' and '.join(steps)}."
    if names_old := any(folder in learning.summary for folder in map(folder_of, gone.checked) if folder):
        advice += " Its words still name the old place."
    scope = {"paths": paths, "symbols": _symbols_left(learning, gone)} if new_paths else {}
    check = [with_each_glob(clause, renames.follow) for clause in learning.check]
    changes = Changes(scope=scope, check=check or None)
    return Fix(learning, "move", advice, changes, needs_rewording=names_old and not learning.adopted_from)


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


class Branches:
    """The other branches. Code that the trunk has is not gone; nor is code that this branch has yet to merge."""

    def __init__(self, tree: Tree, words: list[str]) -> None:
        self._tree = tree
        self._words = sorted(set(words))
        self._found: dict[str, dict[str, str]] = {}

    def holding(self, globs: list[str], symbols: tuple[str, ...], *, trunk_only: bool) -> str | None:
        """Return the name of a branch that has any of the files or symbols."""
        refs = self._trunk if trunk_only else self._trunk + self._unmerged
        for ref in dict.fromkeys(refs):
            has_file = any(self._tree.files_of(ref).has(glob) for glob in globs)
            if has_file or any(self._has(ref, each) for each in symbols):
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
