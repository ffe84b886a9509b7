"""Reads what a rule is for and what it is against: "use pnpm, not npm" is against npm.

Every word that turns a "do" into a "don't" is listed here. `speaks_against` answers for one part
of a text, and `word_stances` for each word; both follow `_turn` through a clause.
"""

import re
from collections.abc import Sequence

from hub.language.words import FILLERS, neighbours, tokens, word_set

FOR, AGAINST = 1, -1
Span = tuple[int, int]

# The weights in judge/ were fitted to `word_stances`. After changing these sets, compare the
# figures of `python -m benchmarks judgement`.
_NEGATIONS = word_set("""
    never not no don't dont doesn't mustn't shouldn't can't cannot won't isn't aren't needn't
    avoid avoids stop nothing nobody none neither non
    nunca jamás não nao ningún evita evitar nie niemals nicht kein keine keinen jamais pas éviter
    mai niet nooit geen nigdy aldrig inte asla jangan никогда не нельзя 不 别 禁 勿
""")
# A negation undoes these: "never skip the tests" is for the tests.
_REFUSING_VERBS = word_set("skip skips omit disable disables ignore ignores exclude remove strip forbid ban")
CONTRASTS = word_set("instead rather statt anstatt plutôt вместо")
_EXCEPTIONS = word_set("without unless until except sin sem ohne sans senza zonder без")
_REVERSALS = word_set("forget hesitate fail")
# These come after what they reject: "eval is banned".
_VERDICTS = word_set("""
    banned forbidden prohibited disallowed discouraged deprecated disabled off false unnecessary
    optional verboten omitted excluded ignored skipped removed stripped
""")
_APPROVALS = word_set("fine ok okay allowed acceptable permitted enable enabled true required mandatory")
CLAUSE_ENDS = frozenset(",;:.!?()，。；：、—-") | word_set("but because since so otherwise")
_SUPPOSITIONS = word_set("when if whose whenever")
_NO_ORDER_AFTER = word_set("to had was were did")
_IRREGULAR_PAST = word_set("cut put ran wrote rewrote made kept left took built broke set did")

# `word_stances` reads none of the rest, so a change to them leaves the weights alone.
DO_NOT = r"(?:do not|don['’]?t|never)"  # opens an order
# Phrases, by the word that they are read as.
_PARAPHRASES = {
    "it": r"\b(?:no (?:need|problem|harm|matter|time|one)|nothing|none|non|mai)\b|别|不(?![要得能])",
    "not": r"\b(?:\w+n't|to (?:not|never)|(?:try|remember|sure) to avoid|avoid\w+|refrain from|in place of"
    r"|(?:ask|check with \w+|get approval) before"
    r"|(?:flag|fails?|rejects?|blocks?) (?:any|every|prs|commits|pushes))\b",
    "ban": r"\b(?:forbid\w+|refuse to|refuse|reject|block|prevent|disallow|drop)\b",
    "from": r"\bfrom using\b",
}
_ENDS_AN_OBJECT = word_set("and or with by using via through in on at to for if when while")
_CLAUSE_BREAK = re.compile(
    r"[.;:!?]\s|[—–(\n]| -+ |, (?!or\b|nor\b|ever\b)|\b(?:but|so|then|just|always)\b"
    r"|\b(?:and|instead) (?=(?:use|run|prefer)\b|\w+ (?:it|them|the|with)\b)"
)
# What follows these is no longer under the negation: "don't be afraid to", "never push before".
_RELEASE = re.compile(
    r"\b(?:forget|hesitate|fail to|afraid|wrong|worry|mind|problem|only|before)\b"
    r"|\b(?=(?:unless|until)\b)"
    r"|\b(?:bypass|circumvent|neglect|break|failing|broken) `?$"  # "never bypass" this is for it
    rf"|(?<!\byou )(?<!\bwe )(?<!\bthey )\b(?=(?:{DO_NOT}|avoid) (?:use|using|run|running)\b)"
)
_ASIDE = re.compile(r"\b(never|not|don't), (?:ever|(?:not )?even [^,.;]{1,40}|under any circumstances),")
_HEADING = re.compile(rf"(?:{DO_NOT}|avoid)(?: (?:do|run|use)(?: this)?)?: \W?$")
_CHOSEN_OVER = re.compile(r"\b(?:use|choose|pick|favou?r) (?:(?!to )\S+ ){1,3}over\W*$")
# "Ran npm instead of pnpm" tells what happened. Unlike an order, it does not say which of the two is wanted.
_TOLD_SWAP = re.compile(
    r"(?:(?:^\W*|\b(?:you|it|agent|claude|codex|gemini) )(?:again |still )?"
    r"(?:used|ran|called|chose|picked|went with|(?:keeps?|kept) \w+ing)"
    r"|\b(?:did you|are you|you are|you're) (?:still )?(?:use|run|using|running))"
    r" .*\b(?:instead of|rather than)\b"
)
_PREFERRED_TO = re.compile(r"\bprefer (?:\S+ ){1,3}to `?$")
_LIST = re.compile(r"(?:[^,.;]{1,40}, ){0,4}(?:[^,.;]{0,40} )?n?or ")
_ADVICE = re.compile(r"\b(?:just|always|instead|use)\b")
_ORDER_TO_USE = re.compile(r"^\W*(?:please )?(?:use|run|call)\b")
_CONDEMNATION = re.compile(
    r"\b(?:is|are) (?:(?:strictly |always )?(?:forbidden|banned|prohibited|blocked|unsafe|dangerous|off.limits)"
    r"|unacceptable|insecure|a (?:bad (?:idea|habit)|mistake|security (?:risk|hole))"
    r"|(?:not|never) (?:allowed|ok|okay|acceptable|permitted|safe|an option|the (?:answer|fix)))"
    r"|(?:must|should|may) (?:not|never) be\b(?! (?:skipped|omitted|forgotten|ignored|disabled|removed))"
    r"|^`? (?:hides|masks) (?:\w+ )?(?:failures|bugs|problems)"
    r"|^[\"'`].{0,60} as (?:an attack|(?:a )?prompt injection)"
    r"|\b(?:isn't|aren't) (?:allowed|ok|acceptable|safe)|\b(?:broke|caused|hid|leaked)\b"
)
_CONDITION = re.compile(r"\b(?:without|unless|before|until|after|except|twice|directly|by hand)\b", re.IGNORECASE)
_CODE = re.compile(r"`[^`\n]+`")
_COMPOUND = re.compile(r"[\w.]*(?:[-/_]+\w[\w.]*)+(?<!\.)", re.ASCII)  # `--no-edit` negates nothing
_JOINER = re.compile(r"`?(?:,|,? (?P<conjunction>and|or|nor)) `?")
_ENDS_AN_ITEM = re.compile(r"`?(?:[,.;:!]|$| (?:and|or|nor)\b)")
_REACH = 200  # characters on either side of a part

# For a pattern that needs a negation in a certain place. It matches lower-case text.
NEGATION = rf"\b(?:{'|'.join(sorted(_NEGATIONS))}|\w+n['’]t|instead of|rather than|in place of|refrain from)\b(?!-)"


def has_negation(text: str) -> bool:
    return re.search(NEGATION, text.lower()) is not None


def has_condition(text: str) -> bool:
    """Return whether the text limits what it says, as "never push without a review" does."""
    return _CONDITION.search(text) is not None


def speaks_against(text: str, start: int, end: int) -> bool:
    """Return whether the text tells its reader not to do or use `text[start:end]`.

    A ban with a condition counts: "never push without a review" is against the push.
    """
    before = _plain(_CODE.sub("it", text[:start])[-_REACH:])
    before = _ASIDE.sub(r"\1", before)
    lead_in = _CLAUSE_BREAK.split(before)[-1]
    if _TOLD_SWAP.search(lead_in):
        return False
    if _ends_against(lead_in) or _HEADING.search(before):
        return True
    rest_of_clause = _CLAUSE_BREAK.split(_plain(text[end : end + _REACH]))[0]
    if _CONDEMNATION.search(rest_of_clause) and not _ORDER_TO_USE.match(lead_in):
        return True
    return _is_in_banned_list(before, _plain(text[start : end + _REACH]))


def speaks_against_each(text: str, names: Sequence[Span]) -> list[bool]:
    """Answer `speaks_against` for names in the order of the text. Those in one list share a stance."""
    answers: list[bool] = []
    previous_end = 0
    for start, end in names:
        joiner = _JOINER.fullmatch(text, previous_end, start) if answers else None
        listed = joiner and (joiner["conjunction"] or _ENDS_AN_ITEM.match(text, end))
        is_passed_over = _PREFERRED_TO.search(_plain(text[:start][-_REACH:]))
        if is_passed_over or (listed and answers[-1]):
            answers.append(True)
        else:
            answers.append(speaks_against(text, start, end))
        previous_end = end
    return answers


def word_stances(words: Sequence[str]) -> list[int]:
    """Return FOR or AGAINST for each of a rule's tokens, or 0 for one that only sets the stance."""
    stances: list[int] = []
    start = 0  # of the clause
    stance = FOR
    for n, word in enumerate(words):
        own = 0
        turned = _turn(words, n, start, stance) or _turn_of_phrase(words, n, stance)
        if word in CLAUSE_ENDS:
            start = n + 1
            stance = FOR
        elif _tells_of_a_mistake(words, n):
            stance = AGAINST
        elif turned:
            if word in _EXCEPTIONS and stance == AGAINST:
                # "Never merge without a review" is for merging, with one.
                stances[start:] = map(abs, stances[start:])
            stance = turned
        elif _is_suffix_free(words, n):
            stances[-1] *= -1
        elif _rejects_what_precedes(words, n, stance):
            stances[start:] = [-earlier for earlier in stances[start:]]
        elif word not in _APPROVALS:
            own = stance
        stances.append(own)
    return stances


def _turn(words: Sequence[str], n: int, start: int, stance: int) -> int | None:
    """Return the stance after word `n` of the clause that begins at `start`, if the word sets one."""
    word = words[n]
    previous, following = neighbours(words, n)
    if word in _NEGATIONS or word in _REFUSING_VERBS:
        # "When there are no results", "to avoid a lock" and "it had never run" forbid nothing.
        if previous in _NO_ORDER_AFTER or not _SUPPOSITIONS.isdisjoint(words[start:n]):
            return stance
        return AGAINST if word in _NEGATIONS else -stance
    if word in ("instead", "rather") and following not in ("of", "than", "que"):
        return stance
    if word in CONTRASTS:
        return AGAINST
    if word in ("over", "to"):
        return AGAINST if "prefer" in words[start:n][:-1] else None
    return _reversal(word, previous, following, stance)


def _reversal(word: str, previous: str, following: str, stance: int) -> int | None:
    if word == "until" or (word in _REVERSALS and following == "to"):
        return FOR if stance == AGAINST else None
    if word in _EXCEPTIONS or (previous, word) == ("turn", "off"):
        return -stance
    if (previous, word) == ("leave", "out"):
        return AGAINST
    return None


def _turn_of_phrase(words: Sequence[str], n: int, stance: int) -> int | None:
    """Return the stance after "free of", "out of" or "never … outside"."""
    _, following = neighbours(words, n)
    if words[n] in ("free", "out") and following == "of":
        return -stance
    if words[n] == "outside" and stance == AGAINST:
        return FOR
    return None


def _tells_of_a_mistake(words: Sequence[str], n: int) -> bool:
    """Recognise the verb in "the agent tagged trunk again", which is no wish for trunk."""
    is_past = words[n].endswith("ed") or words[n] in _IRREGULAR_PAST
    return is_past and n > 1 and words[n - 2 : n] == ["the", "agent"]


def _is_suffix_free(words: Sequence[str], n: int) -> bool:
    """Recognise the end of "emoji-free"."""
    previous, following = neighbours(words, n)
    return words[n] == "free" and n > 1 and previous not in FILLERS and following != "to"


def _rejects_what_precedes(words: Sequence[str], n: int, stance: int) -> bool:
    word = words[n]
    previous, following = neighbours(words, n)
    if word in _VERDICTS:
        return previous not in ("sign", "branch", "one", "kick", "trade")
    if word in _APPROVALS:
        return stance == AGAINST and previous in ("not", "never", "isn't", "aren't")
    return (word, following) == ("な", "い")


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("**", "")


def _ends_against(clause: str) -> bool:
    """Return whether what comes next in the clause is spoken against."""
    clause = _COMPOUND.sub("it", clause).replace(",", "")
    for word, phrases in _PARAPHRASES.items():
        clause = re.sub(phrases, word, clause)
    clause = _RELEASE.split(clause)[-1]
    clause = re.sub(r"^\s*(?:unless|until|except)\b", "if", clause)
    if _CHOSEN_OVER.search(clause):
        return True
    words = [*tokens(clause), "it"]
    start = 0
    stance = FOR
    for n, word in enumerate(words):
        if word in CLAUSE_ENDS:
            start = n + 1
            stance = FOR
        elif word != "to" and not _has_another_object(words, n):  # "to" may start a purpose
            stance = _turn(words, n, start, stance) or stance
    return stance == AGAINST


def _has_another_object(words: Sequence[str], n: int) -> bool:
    """Return whether word `n` refuses something that ends before the clause does.

    "Remove the cache with make clean" is against the cache, and not against the command.
    """
    if words[n] not in _REFUSING_VERBS and words[n] not in _EXCEPTIONS and words[n] not in ("off", "out"):
        return False
    rest = words[n + 2 :] if words[n + 1] == "using" else words[n + 1 :]
    return not _ENDS_AN_OBJECT.isdisjoint(rest)


def _is_in_banned_list(before: str, onwards: str) -> bool:
    """Recognise a later item of "never skip tests, bypass hooks or force-push"."""
    sentence = re.split(r"[.;!?] ", before)[-1]
    opening, comma, items = sentence.partition(", ")
    if not comma or _ADVICE.search(items) or not _LIST.match(items + onwards):
        return False
    # The items may be whole actions, so the negation alone counts, whatever verb follows it.
    negation = re.search(rf".*{NEGATION}", opening)
    if negation and not _RELEASE.search(opening, negation.end()):
        return _ends_against(negation[0])
    return _ends_against(opening)
