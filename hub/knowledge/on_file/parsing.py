"""The rules of one file, each worded so that it stands alone."""

import functools
import re
from dataclasses import dataclass

from hub.clients.rule_files import header_fields, is_generated
from hub.home.text import one_line
from hub.knowledge.bullets import chain_items, up_to_marker
from hub.knowledge.on_file import cues
from hub.knowledge.on_file.blocks import Block, blocks_in
from hub.knowledge.on_file.places import INSTRUCTIONS, MEMORY
from hub.knowledge.on_file.rule import RuleFile, WrittenRule
from hub.knowledge.on_file.standing_alone import opens_with_negation

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_DECORATION = re.compile(
    r"(?P<kept>`[^`]*`)|\*\*(?=[^\s/*.])|(?<=[^\s/*])\*\*|<!--.{0,500}?-->|!\[[^\[\]]*\]\([^()]*\)"
    r"|\[(?P<label>[^\[\]]+)\]\([^()\s]*\)|^\[(?:[ xX]|![A-Z]+)\]|</?(?:b|i|em|strong|br|p|summary|details) ?/?>"
)
_CHAIN_HUB_PREFIX = re.compile(r"^\*\*[^*\n]+\*\* \([^)\n]*\)(?: _repo:.*?_)?: ")
_ONLY_A_REFERENCE = re.compile(r"@\S+|\[[^\[\]]*\]\([^()]*\)(?: +[—–:-].*)?", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?] +|[。！？]")
_GLOSSARY_ENTRY = re.compile(r"(?:`[^`]+`|\S*(?:/|\.\w+)[*_]*)(?: \([^()]*\))?(?::| [—–-]+) ")
_REASON = re.compile(r"(?i)(?:why|reason|rationale|how to apply)\W{0,2}:")
_ONLY_ANNOUNCES = re.compile(
    r"(?i)\b(?:these|the following|below|as follows|this (?:\w+ )?(?:format|pattern|order|checklist))\b"
)
_ENDS_IN_A_BAN = re.compile(r"(?i)\b(?:never|not|don['’]t|avoid|forbidden)\b(?!.*\b(?:instead|but|forget)\b)")
_COLONS = (":", "：")
_LONGEST_LEAD = 200
_LONGEST_COMMAND = 120


@dataclass(frozen=True)
class _Said:
    own: str
    is_rule: bool
    lead: str = ""


def rules_in(text: str, file: str = "") -> list[WrittenRule]:
    """Return the rules of a text that is not on disk, and so has no scope."""
    return [statement for statement in statements_in(text, RuleFile(file, "")) if statement.is_rule]


@functools.lru_cache(maxsize=64)  # each card of a page asks about the same few files
def statements_in(text: str, source: RuleFile) -> tuple[WrittenRule, ...]:
    """Return all that a file's text says, rules and descriptions, but for Chain's own lines."""
    if is_generated(text):
        return ()
    lines = lines_of(text.removeprefix("\ufeff"))
    clean = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    is_correction = source.kind == MEMORY and "feedback" in header_fields(clean).get("type", "").lower()
    chains = _chains_lines(clean)
    statements: list[WrittenRule] = []
    is_rule_file = source.kind not in (INSTRUCTIONS, MEMORY)
    for block in blocks_in(clean):
        own_lines = lines[block.first : block.end]
        said = None if block.first in chains else _said(block)
        if said is None:
            continue
        opens_note = is_correction and not statements and not block.is_followed
        statement = WrittenRule(
            text=f"{said.lead} {said.own}".strip(),
            file=source.file,
            path=source.path,
            line=block.first + 1,
            last_line=block.end,
            source="".join(own_lines).rstrip("\r\n"),
            form="note" if opens_note else block.form,
            heading=_heading_of(block),
            paths=source.paths,
            is_private=source.is_private,
            is_whole=block.is_whole and not block.is_managed,
            is_rule=said.is_rule or opens_note or (is_rule_file and _may_be_a_rule(block, said)),
            is_managed=block.is_managed,
            loading=source.loading,
            loaded_through=source.loaded_through,
            lead=said.lead,
            context=_context(block),
            code=block.code.strip() if _introduces(block) else "",
        )
        statements.append(statement)
    return tuple(statements)


def lines_of(text: str) -> list[str]:
    """Return the lines, with their ends, as `WrittenRule.line` counts them."""
    return _LINE.findall(text)


def _chains_lines(text: str) -> set[int]:
    numbers: set[int] = set()
    number = counted_to = 0
    for item in chain_items(text):
        number += text.count("\n", counted_to, item.line.start)
        counted_to = item.line.start
        numbers.update(range(number, number + up_to_marker(item.line).text.count("\n") + 1))
    return numbers


def _context(block: Block) -> tuple[str, ...]:
    leads: list[str] = []
    lead = block.lead
    while lead and (lead.form == "bullet" or _introduces(lead)):
        leads.insert(0, lead.text[-_LONGEST_LEAD:])
        lead = lead.lead
    return (*block.headings, *leads)


def _said(block: Block) -> _Said | None:
    """Return what a block says, or None if it says nothing by itself."""
    if block.form == "row":
        return _said_in_row(block)
    own = _plain(block.text)
    if not any(map(str.isalpha, own)) or _ONLY_A_REFERENCE.fullmatch(block.text):
        return None
    if block.form == "heading":
        is_rule = own.count(" ") >= 2 and cues.is_firm(own) and not cues.bans(own)
        return _Said(own, True) if is_rule else None
    if own.endswith(_COLONS) or (block.is_followed and _introduces(block)):
        return _said_by_lead(block, own)
    if _is_label(block) and not cues.is_firm(own):
        return None
    return _in_context(block, own)


def _said_by_lead(block: Block, own: str) -> _Said | None:
    """Return what a lead-in says besides introducing what follows, which is told with it."""
    command = block.code.strip()
    is_one_command = 0 < len(command) <= _LONGEST_COMMAND and "\n" not in command and "`" not in command
    with_command = f"{own} `{command}`"
    if is_one_command and cues.gives_order(with_command) and not cues.names_examples(_last_sentence(own)):
        return _in_context(block, with_command)
    before = own.removesuffix(_last_sentence(own)).strip()
    if block.has_items or _ONLY_ANNOUNCES.search(own, len(before)) or own.count(" ") < 3:
        return _in_context(block, before) if before else None
    return _in_context(block, own)


def _in_context(block: Block, own: str) -> _Said:
    """Judge a block's words under its lead-in and heading, and add what they need of those."""
    lead = _lead_of(block)
    heading = _heading_of(block)
    if _is_example(block, own) or _REASON.match(own):
        return _Said(own, False)
    if ban := _ban_over(block):
        return _Said(own, True, "" if opens_with_negation(own) else ban)  # a second "don't" would turn it round
    if not lead and cues.names_occasion(heading):
        lead = _with_colon(heading)
    if _is_an_order(own, lead, heading):
        return _Said(own, True, lead if cues.sets_condition(lead) else "")
    return _Said(own, block.form == "bullet" and _is_a_listed_rule(own, lead, heading), lead)


def _is_an_order(own: str, lead: str, heading: str) -> bool:
    if cues.is_firm(own):
        return True
    if cues.describes(lead):
        return False
    is_among_descriptions = _GLOSSARY_ENTRY.match(own) or cues.names_description(heading)
    return cues.opens_with_order(own) if is_among_descriptions else cues.gives_order(own)


def _is_a_listed_rule(own: str, lead: str, heading: str) -> bool:
    """Return whether an item with no verb of its own is a rule, as "Named exports" is under "Style"."""
    if own.endswith(("?", "？")):
        return False
    if lead and cues.gives_order(lead):
        return True
    return cues.names_rules(lead or heading) and not _GLOSSARY_ENTRY.match(own)


def _may_be_a_rule(block: Block, said: _Said) -> bool:
    """Return whether nothing marks an item as a description. In a client's file of rules, that is enough."""
    if block.form != "bullet" or said.lead or _is_example(block, said.own) or _REASON.match(said.own):
        return False
    return not _GLOSSARY_ENTRY.match(said.own) and not any(map(cues.names_description, block.headings))


def _heading_of(block: Block) -> str:
    return _plain(block.headings[-1]) if block.headings else ""


def _said_in_row(block: Block) -> _Said | None:
    pairs = [(_plain(column), _plain(cell)) for column, cell in zip(block.columns, block.cells, strict=True)]
    filled = [(column, cell) for column, cell in pairs if any(map(str.isalpha, cell))]
    if not filled:
        return None
    text = "; ".join(f"{column}: {cell}" if column else cell for column, cell in filled)
    if _is_example(block, ""):
        return _Said(text, False)
    if ban := _ban_over(block):
        return _Said(text, True, ban)
    is_rule = any(cues.heads_rules(column) or cues.is_firm(cell) for column, cell in filled)
    return _Said(text, is_rule)


def _lead_of(block: Block) -> str:
    """Return the words that introduce a block, with a colon, or nothing."""
    if block.lead is None or not _introduces(block.lead):
        return ""
    sentence = _last_sentence(_plain(block.lead.text[-4 * _LONGEST_LEAD :]))
    return _with_colon(sentence) if len(sentence) <= _LONGEST_LEAD else ""


def _introduces(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith(_COLONS) or _is_label(block)


def _with_colon(words: str) -> str:
    return words if words.endswith(_COLONS) else f"{words}:"


def _ban_over(block: Block) -> str:
    """Return the lead-in or the heading that turns an item into what not to do."""
    if block.lead is None and block.form == "paragraph":
        return ""
    lead = _lead_of(block)
    if cues.bans(lead) or (cues.is_firm(lead) and _ENDS_IN_A_BAN.search(lead)):
        return lead
    if lead and cues.names_rules(lead):
        return ""
    if block.lead and block.lead.form == "bullet":
        return _ban_over(block.lead) if lead else ""
    heading = _heading_of(block)
    return _with_colon(heading) if cues.bans(heading) else ""


def _is_example(block: Block, own: str) -> bool:
    label, colon, _ = own[:40].partition(":")
    titles = [*block.headings[1:], *block.headings[-1:], _lead_of(block), label if colon else ""]
    return any(map(cues.names_examples, titles))


def _is_label(block: Block) -> bool:
    """Return whether a block is a few words that serve as a title, as `**Never**` does."""
    text = block.text.strip()
    is_short = len(text) <= 40 and text.count(" ") <= 3 and not text.rstrip("*").endswith((".", "。"))
    is_bold = text.endswith("**") and text.count("**") == 2 and not re.search(r"\w", text.partition("**")[0])
    return is_short and (is_bold or (block.is_followed and not cues.gives_order(text)))


def _last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text)[-1]


def _plain(markdown: str) -> str:
    """Return the words on one line, without bold, links and comments. Code keeps its backticks."""
    text = _CHAIN_HUB_PREFIX.sub("", one_line(markdown))
    return one_line(_DECORATION.sub(lambda found: found["kept"] or found["label"] or "", text))
