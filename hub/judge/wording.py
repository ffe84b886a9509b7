"""Words a mistake as a rule with no model. Only the grammar changes: every specific is the user's own."""

import re
from dataclasses import dataclass

from hub.home.text import one_line
from hub.judge.wording_verbs import from_gerund, from_past, from_third_person, is_plain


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

_AGENT = (
    r"(?:(?:the|my|our) )?(?:(?:coding |sub-?)?agent|assistant|model|ai|llm|claude(?: code)?|codex|gemini|pi)|you|it|i"
)
# "I" is an agent that owns up, unless it is speaking to one.
_NOT_THE_AGENT = r"(?i)i\b(?:.*\byour?\b|\S*(?: \w+){0,2} (?:asked|said|told|mentioned|read)\b)|did (?:you|it|i|we)\b"
_ADVERBS = (
    r"(?:(?:just|again|also|then|still|always|often|sometimes|once|has|have|had|(?!apply|reply|rely|supply)\w+ly) )*"
)
_LEAD_IN = (
    r"(?:[-*] |(?:no+|nope|wait|actually|again|ugh|hey|wrong|stop|oops|sorry|ok|okay)[,.!:;—–-]+ |(?:please|also),? )+"
)
_OBLIGING = r"\b(?:must(?! have)|should(?!(?:n't| not)? have)|shouldn't(?! have)|mustn't|ha(?:s|ve) to|needs? to)\b"
_STANDING = r"\b(?:always|never|only|not|before|after|first|every|each|when|whenever|unless|instead)\b"
_CONDITION = r"(?:when(?:ever)?|before|after|if|in|on|for|while|unless|to|from now on|going forward|next time)\b"
_OMISSION = (
    r"(?:(?:forg[eo]ts?|forgotten|forgetting|fail(?:ed|s|ing)|neglect(?:ed|s|ing)|refus(?:ed|es|ing)) to"
    r"|(?:did|does|do)(?: not|n'?t)(?: even| bother to)?)"
)
# What happens to one, or is good news. "Do not" before these would make nonsense or the opposite of the lesson.
_NOT_MISTAKES = (
    "get|hit|see|find|fix|resolve|solve|learn|notice|discover|receive|encounter|fail|crash|time|work|succeed|need|want"
    "|seem|happen|turn|reali[sz]e|confirm|verify|finish|complete|understand|think|expect"
)


def word_rule(text: str) -> Wording:
    """The rule that `text` is or implies. If there is none to be had, it is `text`, marked for rewording."""
    text = one_line(text)
    rule = _rule(text)
    return Wording(rule or text, classify(text), needs_rewording=rule is None)


def classify(text: str) -> str:
    text = text.lower().replace("’", "'")
    return next(
        (name for name, cues in _CLASS_CUES.items() if re.search(rf"(?:\b|(?=n't))(?:{cues})\b", text)), "other"
    )


def _rule(text: str) -> str | None:
    bare = re.sub(f"(?i)^{_LEAD_IN}", "", text)
    first, *later = re.split(r"(?<=[.!?;])(?<!\be\.g\.)(?<!\bi\.e\.) | [—–-] ", bare)
    if first.endswith("?") and not later:
        return None
    drafted = _from_reminder(first) or _from_mistake(first)
    if drafted is None and _is_order(first):
        return text if bare == text else _capitalised(bare)
    if drafted is None:
        # A fact followed by an order is a rule with its reason.
        return text if any(_is_order(re.sub(r"\b(?:it|them)\b", "one", part)) for part in later) else None
    rest = bare[len(first) :]
    if re.search(r"\b(?:that|this|it|them)\W*$", drafted) and len(drafted.split()) <= 4:
        return None  # it points at something that the rule's reader cannot see
    return drafted + rest


def _is_order(sentence: str) -> bool:
    sentence = sentence.replace("’", "'")
    lower = sentence.lower()
    if lower.endswith("?") or len(lower.split()) < 2:
        return False
    if re.fullmatch(r"(?:\S+ ){1,3}(?:that|this|it|them)(?: again)?\W*", lower):
        return False
    if re.match(r"(?:always|never|do not|don'?t|no (?!one\b|longer\b))\b", lower) or re.search(_OBLIGING, lower):
        return True
    if re.match(r"we (?:always |never |only |don't |do not )?(\w+)", lower):
        return _is_order(sentence[3:])
    if re.search(r"\b(?:is|are) (?:always|never|required|forbidden|banned|not allowed|off[- ]limits)\b", lower):
        return True
    lead, comma, rest = re.split(r"([,:] )|$", sentence, maxsplit=1)
    if comma and (comma == ": " or re.match(_CONDITION, lead.lower())) and _is_order(rest):
        return True
    verb, *words = re.sub(r"^(?:only|first|just|then|please|(?!apply|reply|supply)\w{3,}ly) ", "", lower).split()
    if not words or not is_plain(verb):
        return False
    # Many verbs are nouns too: "Build failed on CI", "Test suite is slow".
    for word in words[:2]:
        if word in ("the", "a", "an", "to", "that", "what", "all", "every", "each", "any", "your", "it", "for", "with"):
            break
        if re.fullmatch(r"(?:is|was|were|are|has|had|keeps|fails|failed|broke|crashed|timed|hung|took|got)\W*", word):
            return False
    # "Put the key in the source" may be an order or a complaint.
    return from_past(verb) != verb or verb.endswith("run") or re.search(_STANDING, lower) is not None


def _from_reminder(sentence: str) -> str | None:
    """The order in "I told you not to touch the schema"."""
    opening = r"(?i)i(?:['’]ve)? (?:already )?(never |did(?: not|n['’]?t) )?(?:told|tell|asked|ask) (?:you|it) "
    match = re.match(opening + "(not |never )?to ", sentence)
    if match is None or not _is_step(order := sentence[match.end() :]):
        return None
    return f"Do not {order}" if match[1] or match[2] else _capitalised(order)


def _from_mistake(sentence: str) -> str | None:
    if re.match(_NOT_THE_AGENT, sentence):
        return None
    sentence = re.sub(r"(?i)^you['’]re ", "you are ", sentence)
    subject = re.match(rf"(?i)(?:({_AGENT})(?:['’]ve)? )?{_ADVERBS}", sentence)
    assert subject is not None
    told, rest = subject[1] is not None, re.sub(r"(?i),? (?:yet )?again(?=\W*$)", "", sentence[subject.end() :])
    plain = rest.replace("’", "'")
    habit = re.match(r"(?i)(?:keeps?|kept|is|was|were|are) (?=\w+ing\b)", plain)
    if habit and (told or not plain.lower().startswith("keep ")):
        rest, plain, told = rest[habit.end() :], plain[habit.end() :], True
    else:
        habit = None
    if (match := re.match(rf"(?i){_OMISSION} ", plain)) and not re.match(r"(?i)do(?: not|n'?t)", plain):
        return _capitalised(rest[match.end() :]) if _is_step(rest[match.end() :]) else None
    if match := re.match(r"(?i)(?:should(?P<negated> not|n't| never)?(?: have|'ve)|(?P<never>never)) (\S+)", plain):
        verb = from_past(match[3]) or (from_third_person(match[3]) if told else None)
        if verb is None or (match["never"] and verb == match[3].lower() and not told):
            return None
        return _capitalised(("do not " if match["negated"] else "") + verb + rest[match.end() :])
    word, _, tail = rest.partition(" ")
    verb = from_gerund(word) if habit else from_past(word) or (from_third_person(word) if told else None)
    if verb is None or not tail or (verb == word.lower() and (not told or verb.endswith("run"))):
        return None
    if verb == "forget":
        return f"Do not forget {tail}"
    if re.fullmatch(_NOT_MISTAKES, verb) or (not told and _is_adjective(verb, tail)):
        return None
    if verb in ("try", "attempt") and tail.startswith("to "):
        return f"Do not {tail[3:]}"
    swap = re.fullmatch(r"(.+?),? (?:instead of|rather than) (?!\w+ing\b)([^,;]+?)([.!;]?)", tail)
    if swap and verb in ("use", "run") and not re.search(r" (?:to|for|in|on|with|when|and) ", f"{swap[1]} {swap[2]}"):
        return f"{verb.capitalize()} {swap[2]}, not {swap[1]}{swap[3]}"
    return f"Do not {verb} {_in_step(tail)}"


def _is_step(words: str) -> bool:
    """Tells a step that was left out (did not "run the linter") from an outcome (did not "work")."""
    verb, _, tail = words.lower().partition(" ")
    return is_plain(verb) and bool(tail) and verb not in ("work", "pass", "compile", "see", "expect")


def _is_adjective(verb: str, tail: str) -> bool:
    """In "Generated files are read-only" the first word describes the subject."""
    if verb in ("claim", "say", "assume", "report", "pretend", "state", "declare", "tell", "insist"):
        return False
    finite = r"is|are|was|were|must|should|can|cannot|needs?|go|goes|lives?|belongs?|breaks?|causes?"
    return re.match(rf"(?!(?:the|a|an) )(?:[\w./-]+ ){{1,2}}(?:{finite})\b", tail) is not None


def _in_step(tail: str) -> str:
    """Puts a second verb into the plain form too: "edit the lockfile and push it"."""

    def plain(match: re.Match[str]) -> str:
        return f"{match[1]}{from_past(match[2]) or match[2]}"

    return re.sub(r"( and (?:then )?)(\w+)(?= (?:the|a|an|it|them|to|my|our|all|\w+ly)\b|\W*$)", plain, tail)


def _capitalised(text: str) -> str:
    """Leaves a first word that may be a program's name as it is."""
    first = text.partition(" ")[0]
    ordinary = is_plain(first) or re.fullmatch(r"always|never|don['’]?t|we|when|before|after|if|in|for|only|the", first)
    return text[0].upper() + text[1:] if ordinary else text
