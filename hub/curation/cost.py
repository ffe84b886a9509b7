"""Findings about what rules cost: a scope that matches most of the tree, and an instruction file over its budget."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from hub.curation.finding import AuditFinding, Fix
from hub.delivery.staleness import cited_paths, listed
from hub.delivery.tree import Tree
from hub.home.paths import with_tilde
from hub.home.projects import Project
from hub.knowledge.learning import Learning
from hub.language.suggested_scope import suggest_scope
from hub.matching.globs import clean_glob
from hub.matching.scope import Scope
from hub.pipeline.destinations.routing import agents_file
from hub.pipeline.review.edit import Changes

_FEWEST_FILES = 10  # in a smaller tree, any folder may be most of it
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md")


def broad_findings(tree: Tree, learnings: Sequence[Learning]) -> Iterator[AuditFinding]:
    total = len(tree.files)
    notes = set(tree.files.matching(".chain-hub/**"))
    bound = cache(tree.files.at_most)

    @cache
    def reach(globs: tuple[str, ...]) -> int:
        """How many files they match if that is most of the tree, else 0."""
        size = total - len(notes)
        if 2 * sum(map(bound, globs)) <= size:
            return 0
        matched = len({file for glob in globs for file in tree.files.matching(glob)} - notes)
        everything = any(clean_glob(glob) in ("**", "**/*") for glob in globs)
        return matched if 2 * matched > size and (size >= _FEWEST_FILES or everything) else 0

    for learning in learnings:
        if matched := reach(paths := learning.applies_to.paths):
            detail = f"Its scope, {listed(paths)}, matches {matched:,} of {total - len(notes):,} files."
            folders = [f"{os.path.dirname(file)}/**" for file in cited_paths(learning, tree.root) if "/" in file]
            choices = (suggest_scope(learning.summary).paths, paths, folders)
            usable = ([glob for glob in globs if tree.files.has(glob) and not reach((glob,))] for globs in choices)
            narrower = next((list(dict.fromkeys(globs)) for globs in usable if globs and not reach(tuple(globs))), None)
            advice = f"Narrow it to {listed(narrower)}." if narrower else "Narrow it: edit its paths."
            yield AuditFinding(
                "too-broad", learning, detail, (Fix(learning, "narrow", advice, Changes(paths=narrower)),)
            )


def project_budget_findings(
    project: Project, root: str, tree: Tree | None, learnings: Sequence[Learning], budget: int
) -> Iterator[AuditFinding]:
    names = (agents_file(project, root), *_INSTRUCTION_FILES)
    for name in {os.path.realpath(os.path.join(root, name)): name for name in reversed(names)}.values():
        if detail := _excess(os.path.join(root, name), budget):
            fixes = [fix for each in learnings if each.line_in == name for fix in _move_out(each, tree)]
            yield AuditFinding("over-budget", name, _advised(detail, fixes), tuple(fixes), project.name)


def global_budget_findings(files: Sequence[str], learnings: Sequence[Learning], budget: int) -> Iterator[AuditFinding]:
    for file in dict.fromkeys(map(os.path.expanduser, files)):
        if detail := _excess(file, budget):
            inside = [each for each in learnings if each.destination == "global" and each.line_in == with_tilde(file)]
            fixes = [fix for each in inside for fix in _move_out(each, None)]
            yield AuditFinding("over-budget", with_tilde(file), _advised(detail, fixes), tuple(fixes))


def _excess(file: str, budget: int) -> str | None:
    size = os.path.getsize(file) if os.path.isfile(file) else 0
    return f"It has {size:,} bytes, and its budget is {budget:,}." if 0 < budget < size else None


def _advised(detail: str, fixes: list[Fix]) -> str:
    return (
        detail if fixes else f"{detail} No line of Chain's in it names a path, command or symbol: shorten it by hand."
    )


def _move_out(learning: Learning, tree: Tree | None) -> Iterator[Fix]:
    scope = learning.applies_to
    if not scope:
        named = suggest_scope(learning.summary)
        scope = Scope(
            tuple(glob for glob in named.paths if not tree or tree.files.has(glob)), named.commands, named.symbols
        )
    if scope:
        changes = Changes(
            destination="hub" if learning.destination == "global" else None,
            paths=list(scope.paths),
            commands=list(scope.commands),
            symbols=list(scope.symbols),
        )
        where = listed([*scope.paths, *scope.commands, *scope.symbols])
        yield Fix(learning, "move", f"Move {learning.id} out of it, for hooks to deliver on {where}.", changes)
