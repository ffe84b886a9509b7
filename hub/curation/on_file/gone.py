"""Hand-written lines that name a path or a script which the project no longer has."""

import os
import re
from collections.abc import Iterator, Sequence

from hub.curation.finding import LineFinding
from hub.curation.on_file.scripts import Scripts
from hub.curation.stale import Branches
from hub.delivery.staleness import listed
from hub.delivery.tree import Tree
from hub.home.projects import Project
from hub.knowledge.on_file.rule import WrittenRule
from hub.language.mentions import named_paths
from hub.language.stance import has_negation

_LONGEST_RULE = 5000  # characters
_SENTENCE_BREAK = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?。])\s+(?=[^\sa-z])")
_LINK_TARGET = re.compile(r"\]\(([^()\s#:]+)(?:#[^()\s]*)?\)")
_WITH_A_BLANK = re.compile(r"(?<!\S)\S*(?:<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\](?!\()|\$|\.\.\.|…)\S*")
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|my|your|some|example|sample|name|path/to|x{2,}|n{3,}|yyyy))(?![a-z])|\*"
)
# The words around a name show that it need not exist.
_HYPOTHETICAL = re.compile(
    r"(?i)\b(?:e\.g|i\.e|examples?|for instance|such as|like|say|if (?:\S+ ){0,4}(?:exists?|present|missing|available"
    r"|has|have|is one)|no longer|used to|formerly|previously|(?:was|were|been|is|are) (?:removed|deleted|renamed"
    r"|moved|replaced|gone)|replace[sd]|re-?(?:create|introduce|add)|bring back|restore|there is no|does not exist"
    r"|planned|todo|future|upstream|(?:other|another|separate|target|user's|their) (?:repo\w*|projects?))\b|→|->"
    r"|например|例如|例えば"
)
_MAKES_IT = re.compile(
    r"(?i)\b(?:creat|generat|writ|wrote|sav|output|produc|emit|put|plac|stor|add|record|log|cop(?:y|ie)|mov|go(?:es)?\b"
    r"|belong|append|buil[dt]|install|cach|download|nam(?:e|ing))\w*"
)
_NEEDS_IT = re.compile(r"(?i)\b(?:edit|modify|change|touch|delete|remove|without|before|skip)\b")


def gone_findings(project: Project, tree: Tree, statements: Sequence[WrittenRule]) -> Iterator[LineFinding]:
    # Another tool's block, and a file that several projects share, may speak of what this one never had.
    ours = [rule for rule in statements if not rule.is_managed and not rule.is_outside]
    ours = [rule for rule in ours if len(rule.source) <= _LONGEST_RULE]
    named = {rule: _paths_in(rule.source) for rule in ours}
    absent = _absent(tree, {path for paths in named.values() for path in paths})
    scripts = Scripts(tree)
    for rule in ours:
        gone: dict[str, list[str]] = {}
        for sentence in _SENTENCE_BREAK.split(rule.source):
            paths = [path for path in named[rule] if path in absent and path in sentence]
            names = [path for path in paths if _is_missed(tree, rule, sentence, path)]
            if not has_negation(f"{rule.lead} {sentence}") or _NEEDS_IT.search(sentence):
                names += scripts.missing_in(sentence)
            if names and not _HYPOTHETICAL.search(" ".join([rule.heading, rule.lead, _without_code(sentence)])):
                gone[sentence] = names
        if gone:
            yield _finding(project, tree, rule, gone)


def _finding(project: Project, tree: Tree, rule: WrittenRule, gone: dict[str, list[str]]) -> LineFinding:
    names = list(dict.fromkeys(name for names in gone.values() for name in names))
    detail = f"The project has no {listed(names)}."
    moves = {name: new for name in names if (new := _moved_to(tree, name))}
    if len(moves) == len(names):
        source = re.sub(
            "|".join(rf"(?<![\w-]){re.escape(name)}" for name in moves), lambda old: moves[old[0]], rule.source
        )
        advice = f"Git shows a rename: write {listed(list(moves.values()))}."
        return LineFinding("stale", project, rule, detail, advice, source)
    sentences = _SENTENCE_BREAK.split(rule.source)
    if sentences[0] in gone or rule.form == "row":  # what follows the first leans on it
        return LineFinding("stale", project, rule, detail, "Remove it.")
    source = rule.source
    for sentence in gone:
        source = re.sub(rf"\s+{re.escape(sentence)}", "", source, count=1)
    return LineFinding("stale", project, rule, detail, "Remove the sentence that says so.", source)


def _paths_in(source: str) -> list[str]:
    text = _WITH_A_BLANK.sub(" ", source)
    paths = named_paths(text) + [target.removeprefix("./") for target in _LINK_TARGET.findall(text)]
    return [path for path in dict.fromkeys(paths) if not path.startswith(("/", "~", "..", "-")) and "*" not in path]


def _absent(tree: Tree, paths: set[str]) -> set[str]:
    """Return the paths that nothing ends in, here or on the trunk: people write them from any folder."""
    unseen = [path for path in paths if not tree.files.has(_anywhere(path)) and not _is_on_disk(tree, path)]
    dead = tree.dead([f"{path.rstrip('/')}/**" for path in unseen] + unseen)
    branches = Branches(tree, [])
    absent = [path for path in unseen if path in dead and f"{path.rstrip('/')}/**" in dead]
    return {path for path in absent if not branches.holding([_anywhere(path)], (), trunk_only=True)}


def _is_missed(tree: Tree, rule: WrittenRule, sentence: str, path: str) -> bool:
    """Return whether the sentence counts on a path that is absent, and does not forbid it or have it made."""
    words = _without_code(f"{rule.lead} {sentence}")
    if has_negation(words) and not _NEEDS_IT.search(words):
        return False
    if tree.lost.has(_anywhere(path)):
        return "/" in path or tree.lost.has(path) or not _MAKES_IT.search(words)
    if rule.form == "row" or path.startswith("."):  # tables hold examples, and hidden folders what programs make
        return False
    top, _, rest = path.partition("/")
    looks_real = rest and (path.endswith("/") or "." in rest) and not _PLACEHOLDER.search(path)
    is_in_project = tree.files.has(f"**/{top}/**") or top in ("scripts", "docs", "src", "tools", "bin")
    return bool(looks_real and is_in_project) and not _MAKES_IT.search(words) and not has_negation(words)


def _moved_to(tree: Tree, name: str) -> str | None:
    """Return the new name of a file, or of a folder whose files all moved together."""
    if name in tree.moved:
        return tree.moved[name]
    folder = name.rstrip("/")
    moves = [(old.removeprefix(folder), new) for old, new in tree.moved.items() if old.startswith(f"{folder}/")]
    folders = {new.removesuffix(tail) if new.endswith(tail) else "" for tail, new in moves}
    new_folder = folders.pop() if len(folders) == 1 else ""
    return new_folder + name.removeprefix(folder) if new_folder else None


def _is_on_disk(tree: Tree, path: str) -> bool:
    return os.path.lexists(os.path.join(tree.root, path)) and not path.endswith("/")


def _anywhere(path: str) -> str:
    return f"**/{path.rstrip('/')}/**"


def _without_code(text: str) -> str:
    return re.sub(r"`[^`]*`|(?<!\S)\S+/\S*", "it", text)
