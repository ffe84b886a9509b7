"""Clauses for a rule as people write it, where an order comes with shouting, a title and its reasons."""

import re
from typing import Any

from hub.checks.check import COMMAND, CONTENT
from hub.judge.inference.content import code_expression
from hub.judge.inference.episode import ClauseData
from hub.judge.inference.files import protecting
from hub.judge.inference.patterns import against_command
from hub.judge.inference.statements import stated_clauses
from hub.language.mentions import named_paths
from hub.language.suggested_scope import suggest_scope

_MOST_CHARACTERS = 2000
_LONGEST_TITLE = 6  # words
_EXCEPTION = re.compile(r"(?i)\b(?:except\w*|unless|allow\w+|permitted|acceptable|fine|ok|okay|may)\b")
_LIMIT = re.compile(r"(?i)\b(?:only\b|go ahead\b|keep (?:using )?`)")
_CODE = re.compile(r"`([^`]+)`")
_END_OF_A_THOUGHT = re.compile(r"`[^`]+`|(?P<end>[.!;](?:\s+|$)|\s[-–—]+\s|—)")
# A paused call goes through when the user has asked for it, so these take nothing from a ban.
_UNLESS_ASKED = re.compile(
    r"(?i),? (?:unless|without) (?:the user |i |you are |being )?(?:explicit\w* )?"
    r"(?:ask|told|request|approv|perm)[^.;]*"
)
_PLAINER = [
    (re.compile(pattern, re.IGNORECASE), plainer)
    for pattern, plainer in (
        (r"^(?:important|critical|note|warning)\W+", ""),
        (r"^(?:forbidden|banned|prohibited):? ", "Never use "),
        (r"^(?:you )?(?:must not|must never|do not|don['’]t|avoid)(?: ever)? ", "Never "),
        (r"^only use |^use only ", "Use "),
        (r"^(use .+) only$", r"\1"),
        (r"^(before [\w ]+), (.+)", r"\2 \1"),
        (r"\bforce[- ]push(?:ing)?$", "`git push --force`"),
        (r"\b(?:use|pass|commit with) `?--no-verify`?$", "`git commit --no-verify` or `git push --no-verify`"),
    )
]
_SPANS = r"`[^`]+`(?:(?:,? (?:or|and)|,| /) `[^`]+`)*"
_BAN = re.compile(
    r"(?i)(?:never|no) (?:(?P<run>run(?:ning)?) |(?P<write>add|writ|leav)\w* |(?:us|call)\w* )?"
    rf"(?:new )?(?P<spans>{_SPANS})(?: (?:comments?|calls?|statements?))?"
)
_PUSH = re.compile(r"(?i)never (?P<force>force[- ])?push(?: directly)? to `?(?P<branch>main|master)`?(?: directly)?")
_OLD_FILES = re.compile(
    r"(?i)never (?:edit|modify|change) (?:an? )?(?:existing|applied|old) \w+ (?:in|under) (`[^`]+`)"
)
_DIRECTIVE = re.compile(r"#\s*\w|//|@ts-|eslint-disable")
_SOURCE_CODE = re.compile(
    r"[A-Za-z_]\w*(?:\.\w+)+|\w+!|as \w+"
    r"|(?:import|from|except|export|use|await|async|new|throw|raise|return|yield) .+"
)
_SUBCOMMAND = re.compile(r"[a-z][\w-]+(?: -{0,2}[a-z][\w-]*)+")


def written_clauses(rule: str) -> list[ClauseData]:
    """Return the clauses of the order that opens a rule. One that makes exceptions gets none."""
    rule = _UNLESS_ASKED.sub("", rule[:_MOST_CHARACTERS])
    if _makes_exception(rule):
        return []
    clauses: list[ClauseData] = []
    for thought in _thoughts(rule):
        order = _plainer(thought)
        clauses += [clause for clause in _clauses_of(order) if clause not in clauses]
        if len(thought.split()) > _LONGEST_TITLE or not (clauses or _is_title(order)):
            break  # what follows may hold only in the case that this describes
    return clauses


def _makes_exception(rule: str) -> bool:
    """Return whether a rule allows something, or goes on to limit its order."""
    afterthoughts = (_CODE.sub("``", _plainer(thought)) for thought in _thoughts(rule)[1:])
    return bool(_EXCEPTION.search(_CODE.sub("", rule))) or any(map(_LIMIT.search, afterthoughts))


def _is_title(order: str) -> bool:
    return not re.search(r"(?i)\b(?:if|when|while|in|on|for|during|after|before)\b", order)


def _thoughts(rule: str) -> list[str]:
    thoughts = []
    start = 0
    for found in _END_OF_A_THOUGHT.finditer(rule):
        if found["end"]:
            thoughts.append(rule[start : found.start()])
            start = found.end()
    return [thought.strip() for thought in (*thoughts, rule[start:]) if thought.strip()]


def _plainer(order: str) -> str:
    for pattern, plainer in _PLAINER:
        order = pattern.sub(plainer, order)
    return order


def _clauses_of(order: str) -> list[ClauseData]:
    if push := _PUSH.fullmatch(order):
        force = " --force|-f" if push["force"] else ""
        return [{"kind": COMMAND, "commands": [f"git push{force} {push['branch']}|*:{push['branch']}"]}]
    if old_files := _OLD_FILES.fullmatch(order):
        return [protecting(glob, "existing") for glob in suggest_scope(old_files[1]).paths]
    clauses = stated_clauses(order)
    ban = _BAN.fullmatch(order)
    if clauses or ban is None:
        return clauses
    codes = _CODE.findall(ban["spans"])
    banned = (_against(code, is_run=bool(ban["run"]), is_written=bool(ban["write"])) for code in codes)
    return [clause for clause in banned if clause]


def _against(code: str, *, is_run: bool, is_written: bool) -> ClauseData | None:
    """Return a clause against what stands in backticks, if its shape shows whether it is a command or code."""
    if is_run:
        return against_command(code) if re.fullmatch(r"[\w./ :=-]+", code) else None
    if named_paths(f"`{code}`") and not _DIRECTIVE.match(code):
        return None
    in_code: dict[str, Any] = {"kind": CONTENT, "text": [code_expression(code)], "except": ["**/*.md"]}
    if _DIRECTIVE.match(code):
        return in_code | {"comments": True}
    if _SOURCE_CODE.fullmatch(code) or (is_written and _SUBCOMMAND.fullmatch(code)):
        return in_code
    return against_command(code) if _SUBCOMMAND.fullmatch(code) else None
