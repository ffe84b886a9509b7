"""What is wrong with the rules that people wrote in a checkout. A wrong finding costs more than a missed one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from hub.clients.instructions import read_text
from hub.curation.finding import LineFinding
from hub.curation.on_file.claims import clashes, repeats
from hub.curation.on_file.gone import gone_findings
from hub.curation.on_file.overlap import hold_together, is_written_later, makes_needless
from hub.delivery.tree import Tree, read_tree
from hub.home.projects import Project
from hub.home.text import folded, one_line, shorten
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.on_file.finding import rules_on_file
from hub.knowledge.on_file.rule import WrittenRule
from hub.knowledge.on_file.standing_alone import as_a_sentence
from hub.pipeline.write.hand_written import why_not_removable


def line_findings(
    project: Project, root: str, tree: Tree | None, learnings: Sequence[Learning], skip: Collection[str]
) -> list[LineFinding]:
    """Return at most one finding for each rule. `tree` is the checkout's, if that has been read already."""
    on_file = rules_on_file(root)
    if not on_file.statements:
        return []
    tree = tree or read_tree(root)
    own = [learning for learning in learnings if learning.source == OWN_SOURCE]
    findings: list[LineFinding] = []
    if tree and "stale" not in skip:
        findings += gone_findings(project, tree, on_file.statements)
    if "conflict" not in skip:
        findings += _conflicts(project, root, tree, on_file.rules, own)
    if "duplicate" not in skip:
        findings += _duplicates(project, on_file.rules, own)
    by_rule: dict[str, LineFinding] = {}
    for finding in findings:
        if finding.rule.id not in by_rule:
            by_rule[finding.rule.id] = _as_it_can_be_fixed(finding, root, on_file.statements)
    return list(by_rule.values())


def _as_it_can_be_fixed(finding: LineFinding, root: str, statements: Sequence[WrittenRule]) -> LineFinding:
    rule = finding.rule
    copies = [each for each in statements if each.file == rule.file and each.text == rule.text]
    copy = sum(each.line < rule.line for each in copies)
    changed = replace(rule, is_whole=True) if finding.new_source else rule
    reason = why_not_removable(changed, read_text(root, rule.path))
    if rule.is_outside:
        reason = "it is outside the repository"
    # A proposal names lines by their words, and of several copies it changes the last.
    twins = [each.line for each in copies if one_line(each.source) == one_line(rule.source)]
    if twins[-1] != rule.line:
        reason = f"line {twins[-1]} has the same words, and Chain would change that one"
    if reason:
        return replace(finding, advice=f"Mend it by hand, since {reason}.", can_be_proposed=False, copy=copy)
    return replace(finding, copy=copy)


def _conflicts(
    project: Project, root: str, tree: Tree | None, rules: list[WrittenRule], learnings: Sequence[Learning]
) -> Iterator[LineFinding]:
    """Yield the older of each two. Beside a learning that stands in the repository, that is the hand-written one."""
    lines = [learning for learning in learnings if learning.line_in and not learning.adopted_from] if rules else []
    everything = rules + [WrittenRule(each.summary, each.id, "", 0, 0, "", "note") for each in lines]
    for first, second in clashes(list(map(as_a_sentence, everything))):
        one, other = everything[first], everything[second]
        if first >= len(rules) or not hold_together(one, other, tree):
            continue
        if second >= len(rules):
            detail = f"It conflicts with {other.file}: “{shorten(other.text, 200)}”"
            advice = f"Choose: remove it, or reject that and run `chain retire {other.file}`."
            yield LineFinding("conflict", project, one, detail, advice)
            continue
        old, new = (one, other) if is_written_later(root, other, one) else (other, one)
        detail = f"It conflicts with {new.id}: “{shorten(new.text, 200)}”"
        advice = f"Choose: remove it, or reject that and change {new.id}."
        yield LineFinding("conflict", project, old, detail, advice, because_of=new)


def _duplicates(project: Project, rules: list[WrittenRule], learnings: Sequence[Learning]) -> Iterator[LineFinding]:
    """Yield the later of two if either could go. A rule that stays for another's sake is never removed too."""
    adopted = {(learning.adopted_from, folded(learning.adopted_text or "")) for learning in learnings}
    going: set[int] = set()
    staying: set[int] = set()
    for first, second in sorted(repeats(list(map(as_a_sentence, rules)))):
        kept, spare = rules[first], rules[second]
        if first in going or second in going or second in staying or not _can_go(spare, kept, adopted):
            continue
        going.add(second)
        staying.add(first)
        detail = f"{kept.id} says the same: “{shorten(kept.text, 200)}”"
        yield LineFinding("duplicate", project, spare, detail, "Remove it.", because_of=kept)


def _can_go(spare: WrittenRule, kept: WrittenRule, adopted: Collection[tuple[str | None, str]]) -> bool:
    if not spare.is_whole or spare.is_outside:
        return False
    if (spare.file, spare.text) == (kept.file, kept.text):  # of such copies, a proposal can name only the last
        return spare.line > kept.line and makes_needless(kept, spare)
    return (spare.file, folded(spare.text)) not in adopted and makes_needless(kept, spare)
