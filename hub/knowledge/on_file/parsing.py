"""The rules of one file, each worded so that it stands alone."""

import re
from dataclasses import dataclass

from hub.clients.rule_files import header_fields, is_generated
from hub.home.text import one_line
from hub.knowledge.bullets import without_marker
from hub.knowledge.on_file import cues
from hub.knowledge.on_file.blocks import Block, blocks_in
from hub.knowledge.on_file.places import MEMORY
from hub.knowledge.on_file.rule import RuleFile, WrittenRule
from hub.language.stance import has_negation

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_DECORATION = re.compile(
    r"(?P<kept>`[^`]*`)|\*\*(?=[^\s/*.])|(?<=[^\s/*])\*\*|<!--.{0,500}?-->|!\[[^\[\]]*\]\([^()]*\)"
    r"|\[(?P<label>[^\[\]]+)\]\([^()\s]*\)|^\[(?:[ xX]|![A-Z]+)\]|</?(?:b|i|em|strong|br|p|summary|details) ?/?>"
)
_CHAIN_HUB_PREFIX = re.compile(r"^\*\*[^*\n]+\*\* \([^)\n]*\)(?: _repo:.*?_)?: ")
_ONLY_A_REFERENCE = re.compile(r"@\S+|\[[^\[\]]*\]\([^()]*\)(?: +[—–:-].*)?", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?] +|[。！？]")
_GLOSSARY_ENTRY = re.compile(r"(?:`[^`]+`|\S*[/.]\S+)(?: \([^()]*\))?(?::| [—–-]+) ")
_REASON = re.compile(r"(?i)(?:why|reason|rationale|how to apply)\W{0,2}:")
_ONLY_ANNOUNCES = re.compile(r"(?i)\b(?:these|the following|below|as follows|this (?:\w+ )?(?:format|pattern|order))\b")
_COLONS = (":", "：")
_LONGEST_LEAD = 200
_LONGEST_COMMAND = 120


@dataclass(frozen=True)
class _Said:
    text: str
    is_rule: bool


def rules_in(text: str, file: str = "") -> list[WrittenRule]:
    """Return the rules of a text that is not on disk, and so has no scope."""
    return [statement for statement in statements_in(text, RuleFile(file, "")) if statement.is_rule]


def statements_in(text: str, source: RuleFile) -> list[WrittenRule]:
    """Return all that a file's text says, rules and descriptions, but for Chain's own lines."""
    if is_generated(text):
        return []
    lines = _LINE.findall(text.removeprefix("\ufeff"))
    clean = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    is_correction = source.kind == MEMORY and "feedback" in header_fields(clean).get("type", "").lower()
    statements: list[WrittenRule] = []
    for block in blocks_in(clean):
        own_lines = lines[block.first : block.end]
        said = None if any(map(_is_chains, own_lines)) else _said(block)
        if said is None:
            continue
        opens_note = is_correction and not statements and not block.is_followed
        statement = WrittenRule(
            text=said.text,
            file=source.file,
            path=source.path,
            line=block.first + 1,
            last_line=block.end,
            source="".join(own_lines).rstrip("\r\n"),
            form="note" if opens_note else block.form,
            heading=_plain(block.headings[-1]) if block.headings else "",
            paths=source.paths,
            is_private=source.is_private,
            is_whole=block.is_whole and not block.is_managed,
            is_rule=said.is_rule or opens_note,
            is_managed=block.is_managed,
            loading=source.loading,
            loaded_through=source.loaded_through,
        )
        statements.append(statement)
    return statements


def _is_chains(line: str) -> bool:
    return "<!--" in line and without_marker(line.rstrip()) != line.rstrip()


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
    if block.is_followed and (own.endswith(_COLONS) or _is_label(block)):
        return _said_by_lead(block, own)
    if _is_label(block) and not cues.is_firm(own):
        return None
    return _in_context(block, own)


def _said_by_lead(block: Block, own: str) -> _Said | None:
    """Return what a lead-in says besides introducing what follows, which is told with it."""
    command = block.code.strip()
    is_one_command = 0 < len(command) <= _LONGEST_COMMAND and "\n" not in command and "`" not in command
    if is_one_command and cues.gives_order(own) and not cues.names_examples(_last_sentence(own)):
        return _in_context(block, f"{own} `{command}`")
    before = own.removesuffix(_last_sentence(own)).strip()
    if block.has_items or _ONLY_ANNOUNCES.search(own, len(before)) or own.count(" ") < 3:
        return _in_context(block, before) if before else None
    return _in_context(block, own)


def _in_context(block: Block, own: str) -> _Said:
    """Judge a block's words under its lead-in and heading, and add what they need of those."""
    lead = _lead_of(block)
    heading = _plain(block.headings[-1]) if block.headings else ""
    is_order = cues.gives_order(own)
    if _is_example(block, own) or _REASON.match(own):
        return _Said(own, False)
    ban = _ban_over(block)
    if ban:
        return _Said(own if _forbids(own) else f"{ban.rstrip(':：')}: {own}", True)
    if is_order:
        return _Said(f"{lead} {own}" if cues.sets_condition(lead) else own, True)
    text = f"{lead} {own}".strip()
    if block.form != "bullet" or own.endswith(("?", "？")):
        return _Said(text, False)
    if lead and cues.gives_order(lead):
        return _Said(text, True)
    is_listed_rule = cues.names_rules(lead or heading) and not _GLOSSARY_ENTRY.match(own)
    return _Said(text, is_listed_rule)


def _said_in_row(block: Block) -> _Said | None:
    pairs = [(_plain(column), _plain(cell)) for column, cell in zip(block.columns, block.cells, strict=True)]
    filled = [(column, cell) for column, cell in pairs if any(map(str.isalpha, cell))]
    if not filled:
        return None
    text = "; ".join(f"{column}: {cell}" if column else cell for column, cell in filled)
    if _is_example(block, ""):
        return _Said(text, False)
    if ban := _ban_over(block):
        return _Said(f"{ban.rstrip(':：')}: {text}", True)
    is_rule = any(cues.heads_rules(column) or cues.is_firm(cell) for column, cell in filled)
    return _Said(text, is_rule)


def _lead_of(block: Block) -> str:
    """Return the words that introduce a block, with a colon, or nothing."""
    lead = block.lead
    if lead is None:
        return ""
    words = _plain(lead.text[-4 * _LONGEST_LEAD :])
    if not words.endswith(_COLONS) and not _is_label(lead):
        return ""
    sentence = _last_sentence(words)
    if len(sentence) > _LONGEST_LEAD:
        return ""
    return sentence if sentence.endswith(_COLONS) else f"{sentence}:"


def _ban_over(block: Block) -> str:
    """Return the lead-in or the heading that turns an item into what not to do."""
    if block.lead is None and block.form == "paragraph":
        return ""
    lead = _lead_of(block)
    if lead and (cues.bans(lead) or cues.names_rules(lead)):
        return lead if cues.bans(lead) else ""
    if block.lead and block.lead.form == "bullet":
        return _ban_over(block.lead) if lead else ""
    heading = _plain(block.headings[-1]) if block.headings else ""
    return heading if cues.bans(heading) else ""


def _forbids(own: str) -> bool:
    """Return whether an item under a ban says "don't" itself, so that the ban would turn it round."""
    return has_negation(" ".join(own.split()[:2]))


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
