"""Whether the code that a learning is about is gone from a checkout."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hub.checks.check import NEW
from hub.delivery.tree import Tree
from hub.home.text import one_line, shorten
from hub.knowledge.learning import Learning
from hub.language.mentions import named_paths
from hub.language.stance import NEGATION, has_condition, speaks_against
from hub.matching.globs import clean_glob, clean_path, expand_braces, is_plain, matching_paths, split_exclusions

_IT = "\0"  # stands for the file or symbol in a lesson's words
_MAKE = r"(?:re-?)?(?:creat|add|commit|check(?:ing)? in|introduc|restor|generat|bring(?:ing)? back)\w*"
_ARTICLES = r"(?: (?:a|an|the|any|new|old|separate|root|top-level|(?:files?|anything) (?:in|under|to)))*"
_MUST_NOT_EXIST = rf"(?:must|should|may) ?(?:not|never|n['’]t) (?:exist|come back|be {_MAKE})"
_FORBIDS_IT = re.compile(
    rf"{NEGATION}(?: ever)?(?: (?:\w+ or )?{_MAKE}(?: or \w+)?){_ARTICLES} (?:\S+,? (?:or|and) )?{_IT}"
    rf"|{_IT}(?: \w+)? {_MUST_NOT_EXIST}|(?:^|\b(?:is|be|has|have) )no {_IT}"
)
_FORBIDS_A_FILE = re.compile(rf"{NEGATION}(?: ever)? {_MAKE}|{_MUST_NOT_EXIST}")
_NEGATES_IT = re.compile(rf"{NEGATION}(?: (?:in|us(?:e|ing)|call(?:ing)?|import(?:ing)?))?{_ARTICLES} {_IT}")


@dataclass(frozen=True)
class Gone:
    paths: tuple[str, ...] = ()  # all of its globs, or none
    symbols: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # of its evidence
    checked: tuple[str, ...] = ()  # the globs of its check whose files were all renamed

    def __bool__(self) -> bool:
        return bool(self.paths or self.symbols or self.files or self.checked)

    def __str__(self) -> str:
        sentences = (
            ("No file matches {}.", self.paths),
            ("The code no longer has {}.", self.symbols),
            ("Its evidence cites {}, which the project no longer has.", self.files),
        )
        said = [sentence.format(listed(names)) for sentence, names in sentences if names]
        return " ".join([*said, self.about_check()]).strip()

    def about_check(self) -> str:
        return f"Its check is on {listed(self.checked)}, whose files have moved." if self.checked else ""


def find_gone(tree: Tree, learnings: Sequence[Learning], witnesses: dict[str, str]) -> list[Gone]:
    """Return what each learning has lost, and update `witnesses`: a file for each word of a symbol."""
    globs: set[str] = set()
    words: set[str] = set()
    for learning in learnings:
        globs.update(_included_globs(learning), _checked_globs(learning))
        globs.update(f"{path}/**" for path in cited_paths(learning, tree.root))
        for symbol in learning.applies_to.symbols:
            words.update(symbol_words(symbol))
    dead = tree.dead(globs)
    missing: set[str] = set()
    found = tree.find_words(words, witnesses)
    if found is not None:
        missing = words - found.keys()
        witnesses.clear()
        witnesses.update(found)
    return [_gone(tree, learning, dead, missing) for learning in learnings]


def symbol_words(symbol: str) -> list[str]:
    """Split a symbol into words, since `Store.save` is seldom written out where it is defined."""
    return re.findall(r"\w+", unicodedata.normalize("NFC", symbol[:500]))


def cited_paths(learning: Learning, root: str) -> Iterator[str]:
    """Yield the evidence's references that could be paths in the project, less any line or test name."""
    for citation in learning.evidence:
        yield from filter(None, (cited_path(ref, root) for ref in citation.refs))


def cited_path(ref: str, root: str) -> str | None:
    path = re.sub(r"(?::\d[\d:-]*|#.*|::.*)$", "", ref.strip()[:500])
    path = path.removeprefix(f"{root}/")
    is_relative = re.fullmatch(r"[^/~$:*?\0][^:*?\0]*", path) and ".." not in path
    return clean_path(path) if is_relative and re.search(r"[./]|file$", path) else None


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"`{shorten(name, 200)}`" for name in names[:most]) + more


def _included_globs(learning: Learning) -> tuple[str, ...]:
    """Return the scope's globs less its exclusions, which need match nothing."""
    included, _ = split_exclusions(learning.applies_to.paths)
    return tuple(included)


def with_contents(glob: str) -> str:
    """Return a check's glob as a scope would spell it, where a folder's plain name does not cover its contents."""
    glob = clean_glob(glob)
    return f"{glob}/**" if is_plain(glob) else glob


def _checked_globs(learning: Learning) -> list[str]:
    clauses = [clause for clause in learning.check if clause.get("only") != NEW]
    included = [glob for clause in clauses for glob in split_exclusions(clause.get("paths", ()))[0]]
    return list(dict.fromkeys(with_contents(part) for glob in included for part in expand_braces(glob)))


def _renamed_globs(tree: Tree, learning: Learning, dead: set[str]) -> Iterator[str]:
    """Yield the dead globs of its check from which a file has moved to where the check is not."""
    globs = _checked_globs(learning)
    for glob in filter(dead.__contains__, globs):
        new_names = [tree.moved[file] for file in tree.lost.matching(glob) if file in tree.moved]
        has_escaped = len(matching_paths(globs, new_names)) < len(new_names)
        if has_escaped and not _must_not_exist(tree, learning, glob):
            yield glob


def _gone(tree: Tree, learning: Learning, dead: set[str], missing: set[str]) -> Gone:
    paths = _included_globs(learning)
    if not dead.issuperset(paths) or any(_must_not_exist(tree, learning, glob) for glob in paths):
        paths = ()
    files = []
    for path in dict.fromkeys(cited_paths(learning, tree.root)):
        if path in paths or f"{path}/**" not in dead:
            continue
        if _was_a_project_file(tree, path) and not _must_not_exist(tree, learning, path):
            files.append(path)
    checked = tuple(_renamed_globs(tree, learning, dead))
    return Gone(paths, tuple(_gone_symbols(tree, learning, missing)), tuple(files), checked)


def _gone_symbols(tree: Tree, learning: Learning, missing: set[str]) -> Iterator[str]:
    for symbol in learning.applies_to.symbols:
        lost = [word for word in symbol_words(symbol) if word in missing]
        if lost and not _must_not_be_used(tree, learning, lost[-1]):
            yield symbol


def _was_a_project_file(tree: Tree, path: str) -> bool:
    """Tell a lost file from a branch, an address without its scheme, or a path from a subfolder."""
    if tree.lost.has(f"{path}/**"):
        return True
    folder, _, name = path.partition("/")
    is_address = name and "." in folder.lstrip(".")
    return named_paths(path) == [path] and "." in path and not is_address and not tree.files.has(f"**/{path}")


def _must_not_exist(tree: Tree, learning: Learning, glob: str) -> bool:
    """Return whether the lesson forbids the file, whose absence then means that it is obeyed."""
    glob = clean_glob(glob)
    name = next((part for part in reversed(glob.split("/")) if part.strip("*?.")), "").strip("*?")
    # A folder's name is often an ordinary word: "never add a migration" does not forbid `migration/`.
    as_folder = rf"{re.escape(name)}(?:[/`]| (?:folder|directory|dir)\b)"
    clauses = _clauses(learning, as_folder if glob.endswith("*") and name.isalpha() else re.escape(name))
    if any(map(_FORBIDS_IT.search, clauses)):
        return True
    forbids_some_file = not glob.endswith("*") and any(map(_FORBIDS_A_FILE.search, clauses))
    return (forbids_some_file or any(map(_rejects_it, clauses))) and not tree.lost.has(glob)


def _must_not_be_used(tree: Tree, learning: Learning, word: str) -> bool:
    clauses = _clauses(learning, re.escape(word))
    if any(map(_FORBIDS_IT.search, clauses)):
        return True
    return any(map(_rejects_it, clauses)) and not tree.once_said(word)


def _clauses(learning: Learning, name: str) -> list[str]:
    """Return the rule's clauses that have no condition, with `_IT` for each word that `name` matches."""
    rule = learning.summary[:2000].lower()
    if name:
        before = r"(?<![^\W_])" if name[0].isalnum() else ""
        rule = re.sub(rf"(?<!\S)\S*?{before}{name}\S*?(?=[.;:!?]?(?:\s|$))", _IT, rule, flags=re.IGNORECASE)
    clauses = re.split(r"[.;:!?](?:\s|$)| but | [-–—]+ ", one_line(rule))
    return [clause for clause in clauses if not has_condition(clause)]


def _rejects_it(clause: str) -> bool:
    """Return whether the clause is against the thing itself: "never edit it" needs it to exist."""
    return any(speaks_against(clause, found.end() - 1, found.end()) for found in _NEGATES_IT.finditer(clause))
