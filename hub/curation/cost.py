"""Findings about what rules cost: a scope that matches most of the tree, and an instruction file over its budget."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from hub.clients.registry import instruction_files
from hub.curation.finding import AuditFinding, Fix
from hub.curation.reach import exclusions, files_reached
from hub.delivery.staleness import cited_paths, listed
from hub.delivery.tree import Tree
from hub.home import destinations
from hub.home.paths import with_tilde
from hub.home.projects import Project
from hub.knowledge.learning import Learning
from hub.language.suggested_scope import suggest_scope
from hub.matching.globs import clean_glob, split_exclusions
from hub.matching.scope import Scope
from hub.pipeline.destinations.repo import agents_file
from hub.pipeline.review.changes import Changes

_FEWEST_FILES = 10  # in a smaller tree, any folder may be most of it
_BY_TYPE = re.compile(r"(?:^|/)\*\.[\w.,{}]+$")


def broad_findings(tree: Tree, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    notes = set(tree.files.matching(".chain-hub/**"))
    size = len(tree.files) - len(notes)
    bound = cache(tree.files.at_most)

    @cache
    def reach(globs: tuple[str, ...]) -> int:
        """Return how many files they match if that is most of the tree, else 0."""
        included, _ = split_exclusions(globs)
        if 2 * sum(map(bound, included)) <= size:
            return 0
        matched = len(files_reached(tree, globs) - notes)
        everything = any(clean_glob(glob) in ("**", "**/*") for glob in globs)
        return matched if 2 * matched > size and (size >= _FEWEST_FILES or everything) else 0

    for learning in learnings:
        paths = learning.applies_to.paths
        if not (matched := reach(paths)):
            continue
        languages = _language_globs(tree, learning)
        if reach(tuple(glob for glob in paths if glob not in languages)):
            detail = f"Its scope, {listed(paths)}, matches {matched:,} of {size:,} files."
            yield AuditFinding("too-broad", learning, detail, (_narrow(tree, learning, languages, reach),))


def _language_globs(tree: Tree, learning: Learning) -> list[str]:
    """Return the globs, such as `**/*.ts`, that pick files by their type, unless the rule's words name a folder.

    A rule about a language holds for all of that language's files, however much of the tree they are.
    """
    included, _ = split_exclusions(learning.applies_to.paths)
    languages = [glob for glob in included if _BY_TYPE.search(clean_glob(glob))]
    folders = [glob for glob in suggest_scope(learning.summary).paths if glob.endswith("/**")]
    return [] if any(map(tree.files.has, folders)) else languages


def _narrow(tree: Tree, learning: Learning, languages: list[str], reach: Callable[[tuple[str, ...]], int]) -> Fix:
    """Try the paths that the rule names, then its narrower globs, then the folders of its evidence."""
    cited = cited_paths(learning, tree.root)
    folders = [f"{os.path.dirname(file)}/**" for file in cited if "/" in file]
    included, _ = split_exclusions(learning.applies_to.paths)
    for globs in (suggest_scope(learning.summary).paths, included, folders):
        usable = [glob for glob in dict.fromkeys(globs) if tree.files.has(glob) and not reach((glob,))]
        if usable and not reach(tuple(usable)):
            usable = list(dict.fromkeys(languages + usable))
            changes = Changes(scope={"paths": usable + exclusions(learning.applies_to.paths)})
            return Fix(learning, "narrow", f"Narrow it to {listed(usable)}.", changes)
    return Fix(learning, "narrow", "Narrow it: edit its paths.")


def project_budget_findings(
    project: Project, root: str, tree: Tree | None, learnings: Sequence[Learning], budget: int
) -> Iterator[AuditFinding]:
    names = (agents_file(project, root), *instruction_files())
    # One file may be a link to another, and then goes by its first name.
    by_file = {os.path.realpath(os.path.join(root, name)): name for name in reversed(names)}
    for name in by_file.values():
        if detail := _excess(os.path.join(root, name), budget):
            fixes = [fix for each in learnings if each.line_in == name for fix in _move_out(each, tree)]
            yield AuditFinding("over-budget", name, _advised(detail, fixes), tuple(fixes), project.name)


def global_budget_findings(files: Sequence[str], learnings: Sequence[Learning], budget: int) -> Iterator[AuditFinding]:
    for file in dict.fromkeys(map(os.path.expanduser, files)):
        if detail := _excess(file, budget):
            in_a_global_file = (each for each in learnings if each.destination == destinations.GLOBAL.name)
            inside = [each for each in in_a_global_file if each.line_in == with_tilde(file)]
            fixes = [fix for each in inside for fix in _move_out(each, None)]
            yield AuditFinding("over-budget", with_tilde(file), _advised(detail, fixes), tuple(fixes))


def _excess(file: str, budget: int) -> str | None:
    size = os.path.getsize(file) if os.path.isfile(file) else 0
    return f"It has {size:,} bytes, and its budget is {budget:,}." if 0 < budget < size else None


def _advised(detail: str, fixes: list[Fix]) -> str:
    if fixes:
        return detail
    return f"{detail} No line of Chain's in it names a path, command or symbol: shorten it by hand."


def _move_out(learning: Learning, tree: Tree | None) -> Iterator[Fix]:
    scope = learning.applies_to or _named_scope(learning, tree)
    if scope:
        lists = scope.lists()
        destination = destinations.HUB.name if learning.destination == destinations.GLOBAL.name else None
        where = listed(list(chain.from_iterable(lists.values())))
        advice = f"Move {learning.id} out of it, for hooks to deliver on {where}."
        yield Fix(learning, "move", advice, Changes(destination=destination, scope=lists))


def _named_scope(learning: Learning, tree: Tree | None) -> Scope:
    named = suggest_scope(learning.summary)
    return replace(named, paths=tuple(filter(tree.files.has, named.paths))) if tree else named
