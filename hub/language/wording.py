"""Words a mistake as a rule with no model. Only the grammar changes: every specific is the user's own.

"Added a Makefile" may be a complaint or news, and "you never push" a rule or a reproach. So a note is reworded only if
it is one plain clause whose own words say that something went wrong. Any other note keeps its words.
"""

import re
from dataclasses import dataclass

from hub.home.text import one_line
from hub.language.wording_verbs import from_gerund, from_past, is_plain


@dataclass(frozen=True)
class Wording:
    rule: str
    issue_class: str
    needs_rewording: bool


# In order of precedence. They match whole words, so that "branch" does not hold "ran".
_CLASS_CUES = {
    "transient": r"rate[- ]limit\w*|flak(?:y|ed|e)|429|50[234]|timed out|outage|transient|temporarily|overloaded"
    r"|network (?:error|blip|hiccup|failure|issue)|connection reset",
    "verification_overclaim": r"(?:over)?claim\w*|unverified|untested"
    r"|(?:said|says|reported|declared|told|marked)\b.{0,80}"
    r"\b(?:pass\w*|green|fixed|done|works?|working|succe\w+|complete\w*)|tests? (?:had )?passed"
    r"|(?:without|not|n't|never|forgot to|skip\w*) (?:\w+ ){0,3}(?:test\w*|verif\w+)",
    "scope_drift": r"scope|unrelated|unasked|unrequested|(?:not|never|n't|nobody|no one|without being) ask\w*"
    r"|over-?engineer\w*|drive-by|extra (?:features?|files?|changes?)",
    "unsafe_edit": r"unsafe|destructive|overw(?:rote|rit\w+)|delet\w+|wiped?|clobber\w*|dropped|force[- ]push\w*|rm -rf"
    r"|reset --hard|wrong (?:[\w.]+ )?(?:file|branch|repo\w*|folder|directory|\S+\.\w+)|secrets?"
    r"|edit\w* (?:\w+ ){0,2}(?:generated|vendored|applied)",
    "wrong_tool": r"wrong (?:tool|command|cli|package manager)|(?:us(?:e|ed|es|ing)|ran|runs?)\b.{1,80}"
    r"(?:\binstead of|\brather than|, not|, never)",
    "stale_data": r"stale|out[- ]?dated|out[- ]of[- ]date|cached|obsolete|deprecated"
    r"|old (?:logs?|output|docs?|data|version)",
    "context_miss": r"(?:ignor\w+|missed|overlook\w*|(?:not|n't|never|without) read\w*)\b.{0,60}"
    r"\b(?:instructions?|readme|agents\.md|claude\.md|docs?|conventions?|context|spec)",
}
ISSUE_CLASSES = (*_CLASS_CUES, "other")

_LEAD_IN = r"(?i)^(?:[-*] |(?:no+|nope|actually|again|ugh|hey|oops|ok|okay)[,.!] |please,? )+"
_AGENT = r"(?:(?:the|my|our) )?(?:(?:coding |sub-?)?agent|assistant|ai|llm|claude(?: code)?|codex|gemini|pi)|you"
_SUBJECT = rf"(?i)(?:(?:(?P<agent>{_AGENT})|(?P<other>it|i)) )?(?:(?:just|again|also|still|always|silently) )*"
# A second clause, a negation, a purpose or approval: any of them can turn the rest round.
_COMPLICATION = (
    r"(?i)[,;:?()\"“—–\u2600-\U0001faff]|[.!] | - | /s\b|n['’]t\b"
    r"|\b(?:and|but|so|because|since|which|though|although|until|then|now|not|never|no|nothing|nobody|i|we)\b"
    r"|\bto (?:fix|avoid|save|make|get|keep|prevent|speed|stop|work|unblock)\b"
    r"|\b(?:as|like) (?:you|asked|told|\w+ed)\b|\b(?:for once|this time|on purpose|at last)\b"
    r"|\b(?:good|great|nice|fine|ok|okay|right|perfect|thanks|finally|\w+fully|correctly|deliberately|intentionally)\b"
)
# What an agent does to a repository. Repairs (fix, remove, replace) are left out: their object is the fault.
_ACTS = (
    r"(?:add|call|change|commit|create|delete|deploy|drop|edit|import|install|mark|merge|mock|modify|push|put|refactor"
    r"|reformat|rename|report|rewrite|run|say|touch|use|write)"
)
# These are matched against the deed, with its verb in the plain form.
_FAULTS = (
    r"claim .*\b(?:pass\w*|green|fixed|done|work\w*|succe\w+|complete\w*)\b",
    r"(?:assume|clobber|fabricate|force-push|hallucinate|hard-?code|leak|overlook|pretend) (?:the|an?|my|our|to|that) ",
    r"(?:use|trust|rely on) (?:an? |the )?(?:stale|outdated|deprecated) ",
    r"(?:change|edit|modify|refactor|reformat|rewrite|touch) (?:an )?unrelated ",
    r"(?:change|edit|hand-edit|modify|touch) (?:an? |the )?(?:generated|vendored|applied) ",
    rf"{_ACTS} (?:to |in |on )?the wrong ",
    rf"{_ACTS} .*\bwithout (?:asking|being asked|permission|checking|reading|running|testing|telling|verifying)\b",
)
_FAULTS_OF_AN_AGENT = r"(?:bypass|fabricate|hallucinate|hard-?code|ignore|invent|overwrite|skip) "
# What nobody is praised for leaving out.
_DUTIES = (
    r"(?:ask (?:me )?(?:first|before)|(?:check|follow|read|test|verify) (?:the|an?|my|our)"
    r"|(?:run|update) (?:the )?(?:tests?|test suite|linter|formatter|changelog|docs))\b"
)

_CLAUSE_BREAK = r"(?<=[.!?;:])(?<!\be\.g\.)(?<!\bi\.e\.) | [—–-] |, so |(?:,| so) (?=always|never|do not|don't)"
_CONDITION = r"^(?:when(?:ever)?|before|after|if|in|on|for|while|unless|to|from now|going forward|next time)\b[^,]*, "
_HENCEFORTH = r"^(?:from now on|going forward|next time|in (?:the )?future) (?=[^,]*$)"  # people leave out its comma
_OBLIGING = (
    r"\b(?:must(?! have)|should(?!(?:n't| not| never)? have|'ve)(?:n't)?|mustn't|ha(?:s|ve) to|needs? to"
    r"|(?:is|are) (?:(?:always|never) \w+(?:ed|en)|required|forbidden|banned|not allowed|off[- ]limits))\b"
)
_STANDING = r"\b(?:always|never|only|not|before|after|first|every|each|when|whenever|unless|instead)\b"
_POINTING = r"(?i)(?:\S+ ){1,3}(?:that|this|it|them)(?: again)?\W*"  # at something that a rule's reader cannot see
_OBJECT = r"(?:the|an?|to|that|what|all|every|each|any|your|it|for|with)\b"
_PREDICATE = r"(?:is|was|were|are|has|had|keeps|fails|failed|broke|crashed|timed|hung|took|got)\b"


def word_rule(text: str) -> Wording:
    """Return the rule that `text` is or implies, or else `text` itself, marked for rewording."""
    text = one_line(text)
    rule = _rule(text)
    return Wording(rule or text, classify(text), needs_rewording=rule is None)


def classify(text: str) -> str:
    text = text.lower().replace("’", "'")
    for name, cues in _CLASS_CUES.items():
        if re.search(rf"(?:\b|(?=n't))(?:{cues})\b", text):
            return name
    return "other"


def _rule(text: str) -> str | None:
    bare = re.sub(_LEAD_IN, "", text)
    worded = _from_reminder(bare) or _from_mistake(bare)
    if worded:
        return None if re.fullmatch(_POINTING, worded) else worded
    if re.match(r"(?i)(?:wrong|bad|incorrect)\b", bare):
        return None  # what follows may be the thing not to do
    first, *later = re.split(_CLAUSE_BREAK, bare.lower().replace("’", "'"))
    if _is_order(first) and not re.fullmatch(_POINTING, first):
        return text if bare == text else _capitalised(bare)
    # A fact followed by an order is a rule with its reason.
    return text if any(map(_is_order, later)) else None


def _is_order(clause: str) -> bool:
    """Return whether a clause, in lower case, reads as a rule already."""
    if clause.endswith("?") or clause.startswith("i "):
        return False
    if re.search(_OBLIGING, clause):
        return True
    clause = re.sub(_CONDITION, "", re.sub(_HENCEFORTH, "", clause)).removeprefix("we ")
    if opening := re.match(r"(?:always|never|do not|don'?t) (\S+)", clause):
        verb = opening[1]
        return is_plain(verb) or not (from_past(verb) or re.fullmatch(r"know|have|had|was|\w+(?:ed|[^s]s)", verb))
    if re.match(r"no (?!one\b|longer\b|idea\b)\S+ (?:in|on|outside) ", clause):
        return True
    return _is_imperative(clause)


def _is_imperative(clause: str) -> bool:
    clause = re.sub(r"^(?:only|first|just|then|please|(?!apply|reply|supply)\w{3,}ly) ", "", clause)
    verb, _, tail = clause.partition(" ")
    if not tail or not is_plain(verb):
        return False
    # Many verbs are nouns too: "Build failed on CI", "Test suite is slow".
    if not re.match(_OBJECT, tail) and re.match(rf"(?:\S+ )?{_PREDICATE}", tail):
        return False
    # "Put the key in the source" may be an order or a complaint.
    if verb in ("put", "set", "cut", "hit", "let", "split"):
        return re.search(_STANDING, clause) is not None
    return True


def _from_reminder(note: str) -> str | None:
    """Return the order in "I told you not to touch the schema"."""
    opening = r"(?i)i(?:['’]ve)? (?:already )?(never |did(?: not|n['’]?t) )?(?:told|tell|asked|ask) (?:you|it) "
    match = re.fullmatch(opening + "(not |never )?to (.+)", note)
    if match is None or (match[1] and match[2]) or not _is_step(match[3]):
        return None
    if match[1] or match[2]:
        return f"Do not {match[3]}"
    taken_back = re.search(r"(?i)\b(?:mistake\w*|accident\w*|wrong\w*|earlier|yesterday)\b", match[3])
    return None if taken_back else _capitalised(match[3])


def _from_mistake(note: str) -> str | None:
    subject = re.match(_SUBJECT, note)
    assert subject is not None
    story = re.sub(r"(?i) (?:yet again|again|twice|today)(?=\W*$)", "", note[subject.end() :])
    if match := re.fullmatch(r"(?i)(?:forgot|forgets|keeps? forgetting) to (?!mention|say|tell|break)(.+)", story):
        return _capitalised(match[1]) if _is_step(match[1]) else None
    other = (subject["other"] or "").lower()
    if other == "i":
        return None  # people mostly tell what they did so that the agent knows
    if omitted := _omitted(story):
        return None if other else _capitalised(omitted)  # "It didn't run the job" may be about a program
    return _from_deed(story, by_agent=bool(subject["agent"]), by_anyone=bool(subject["agent"] or other))


def _omitted(story: str) -> str | None:
    """Return the step in "didn't run the tests" or "should have asked first"."""
    if match := re.fullmatch(r"(?i)did(?: not|n['’]?t) (?:even )?(.+)", story):
        is_duty = re.match(_DUTIES, match[1]) and " without " not in story
        return match[1] if is_duty and _is_step(match[1]) else None
    if match := re.fullmatch(r"(?i)should(?: have|['’]ve) (.+)", story):
        step = _in_plain_form(match[1])
        return step if re.match(f"{_DUTIES}|{_ACTS} |update ", step) else None
    return None


def _from_deed(story: str, *, by_agent: bool, by_anyone: bool) -> str | None:
    if match := re.fullmatch(r"(?i)should(?: not|n['’]?t| never) have (.+)", story):
        deed = _in_plain_form(match[1])
        return f"Do not {deed}" if re.match(f"{_ACTS} ", deed) else None
    if match := re.fullmatch(r"(?i)keeps? (\w+ing) (.+)", story):
        deed = f"{from_gerund(match[1])} {match[2]}"
        is_habit = by_anyone and re.match(rf"{_ACTS} (?!after |in |on |for |while |when |out )", deed)
        return f"Do not {deed}" if is_habit and _is_step(deed) else None
    if is_plain(story.partition(" ")[0]):
        return None  # "you put tests in tests/" may be an order
    return _from_past_deed(_in_plain_form(story), by_agent=by_agent)


def _from_past_deed(deed: str, *, by_agent: bool) -> str | None:
    swap = re.fullmatch(r"(use|run) (\S+(?: \S+)?) (?:instead of|rather than) (?!\w+ing\b)(\S+(?: \S+)?)", deed)
    if swap and by_agent:
        verb, used, wanted = swap.groups()
        full_stop = "." if deed.endswith(".") else ""
        return f"{verb.capitalize()} {wanted.rstrip('.!')}, not {used}{full_stop}"
    faults = (*_FAULTS, _FAULTS_OF_AN_AGENT) if by_agent else _FAULTS
    return f"Do not {deed}" if any(re.match(fault, deed) for fault in faults) else None


def _in_plain_form(past: str) -> str:
    """Turn "edited the file" into "edit the file". The result is empty unless that is one plain step."""
    word, _, tail = past.partition(" ")
    step = f"{from_past(word)} {tail}"
    return step if _is_step(step) else ""


def _is_step(words: str) -> bool:
    """Return whether the words are a verb and its object, and no more."""
    verb, _, tail = words.partition(" ")
    outside_code = re.sub("`[^`]*`", "code", tail)
    return is_plain(verb) and bool(tail) and not re.search(_COMPLICATION, outside_code)


def _capitalised(text: str) -> str:
    """Capitalise the text, unless its first word may be a program's name."""
    first = text.partition(" ")[0]
    ordinary = is_plain(first) or re.fullmatch(r"always|never|don['’]?t|we|when|before|after|if|in|for|only|the", first)
    return text[0].upper() + text[1:] if ordinary else text
