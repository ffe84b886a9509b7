"""Finds the explicit standing rules in a turn: "always…", "never…", "from now on…", "in this repo we…".

A rule is captured unasked and in the user's own words, so it has to make sense alone. What is doubtful is left to be
a candidate.
"""

import re
from collections.abc import Sequence

from hub.judge.lasting_cues import plainly, sentence_cues
from hub.judge.scorer import load_scorer
from hub.judge.standing_languages import states_foreign_rule
from hub.language.passages import Passage
from hub.language.wording_verbs import is_plain

_LONGEST = 400  # characters
_MOST_RULES = 12  # more than that is a pasted document
_LIKELY = 0.6
_REACH_OF_CONDITION = 120  # characters
_RUNS_ON = 200  # characters before a clause that make it an afterthought

_FROM_NOW_ON = (
    r"from (?:now|here|today|this point) on(?:wards?)?|henceforth"
    r"|(?<!when )(?<!while )(?<!keep )(?<!keeps )(?<!is )(?<!not )(?<!before )(?:going"
    r"|moving) forwards?(?! with| to| and)"
    r"|(?:in|for) (?:all |any )?future (?:sessions|chats|work|changes)|in future(?! \w+s\b)"
    r"|for future reference|as a (?:general )?rule"
)
_HERE = r"(?:in|for|on|across|throughout) (?:this|our|the (?:whole|entire)) (?:repo\w*|project|code ?base|team)\b"
_DECLARED = re.compile(
    rf"\b(?:{_FROM_NOW_ON}|that(?:'s| is) (?:the|a|our) (?:rule|convention|policy)|rule of thumb)\b"
    r"|^\W*(?:new |house |general |project |golden |one )?(?:rule|convention)(?: here)? ?:|\bthe rule (?:here )?is\b"
)
_OPENERS = (
    r"(?:also|and|but|so|oh|ok|okay|no|nope|yes|yeah|please|just|btw|then|again|now|hey|kindly|note|important"
    r"|remember(?: to)?|make sure(?: to| you| that you| we)?|be sure to|don't forget to|try to|let's)"
)
_OBLIGED = (
    r"(?:(?:you|we) (?:should|must|shall|need to|have to|are to|can|may)|i (?:want|need|expect) you to|i'd like you to"
    r"|i told you to|please|remember to|make sure (?:to|you|we)|be sure to|let's)"
)
_EVER = r"(?:always|never|(?:don't|do not) ever|only ever)(?:,? ever| just| first| manually| directly| silently)?"
_ORDER = re.compile(rf"(?:^\W*|[:;—–(] ?| - |\b{_OBLIGED} )(?:{_OPENERS}\W+){{0,3}}{_EVER} +([\w-]+)")
_LATER_ORDER = re.compile(rf"(?:, |\b(?:and|but|so|also|we(?! never \w+ (?:the|th[ia]\w+|it)\b)) ){_EVER} +([\w-]+)")
_COMMAND = re.compile(rf"(?:^\W*|[,:;] | - |\b{_OBLIGED} )(?:{_OPENERS}\W+){{0,3}}(?:don't |do not |only )?([\w-]+)")
_CHOICE = re.compile(r"\b(?:use|prefer|run|stick (?:to|with))\b[^,]{1,80}(?:,|\band) (?:and )?never\b|, always\W*$")
_EACH_TIME = re.compile(
    r"\b(?:whenever|(?:every|each|any) ?time) you\b|\b(?:every|each) (?:single )?time\W*$|\balways\W*$"
    r"|\b(?:before|after|with|for) (?:every|each|any) (?:commit|push|change|edit|pr|pull request|task|release|merge)"
    r"|^remember\b.*\b(?:every|each) time\b"
)
_WE_DO = re.compile(r"\bwe (?:only |don't |do not |always |never )?(?:use|prefer|write|keep|follow|put|allow|do)\b")
# These make a rule only of a sentence that also reads like one.
_HINTED = re.compile(
    rf"^(?!(?:please )?(?:write|create|add|make|set|find|look|explain|update|fix|build|can|could)\b).*\b{_HERE}"
    r"|\b(?:i|we)(?:'d| would)? (?:always|never|only ever|don't ever) (?:want|prefer|like)\b|\bi (?:always|never) use\b"
    r"|\bwe (?:only|don't|do not|no longer) (?:use|support|allow|do|write)\b(?! (?:the|th[ia]\w+|it)\b)"
    r"|\bwe \w+ .{1,60} here\W*$"
    r"|^\W*(?:(?:and|also|please) )?(?:remember|keep in mind)(?:[,:]| that| we| i )|\bin the future\b|\bnext time,? \w+"
    r"|(?:^no|\b(?:don't|do not|stop))\b.{3,80}\b(?:ever again|anywhere|under any circumstances|unless i)\b"
    r"|^\W*(?:always|never) (?!the|an?\b|same|null|empty|mind|been)[a-z.]{4,}(?<!s)(?<!ed)(?<!ing)(?<!en)(?<!y) \w+ \w"
    r"|\b(?:is|are) (?:never allowed|off limits|banned|forbidden)\b|\bat all times\b"
)
# The user says in so many words that it goes beyond the work in hand.
_BEYOND_THIS_WORK = re.compile(
    r"\b(?:don't|do not) ever\b|\bonly ever\b|\b(?:we|you) always (?:have|need) to\b"
    r"|\b(?:whenever|(?:every|each|any) ?time) you\b|\b(?:everything|anything|every|all|any) new\b|\bfor good\b"
    r"|\b(?:we|you) add later\b|\bgoes for (?:all|every)\b|^going ahead\b|\b(?:keep|bear) in mind\b"
    r"|^(?:please )?keep\b.{5,80}\balways\b|\bnowhere else\b|\bwe keep all\b"
    r"|^(?:please )?(?:add|put|write|note)\b.{0,20}\b(?:agents|claude|gemini)\.md that\b"
)
_MUST_ALWAYS = re.compile(
    r"\b(?:(?:should|must|shall|ha(?:s|ve) to|needs? to) (?:always|never|only ever)|(?:always|never) "
    r"(?:ha(?:s|ve) to|needs? to|go(?:es)? (?:in|through)))\b"
)
_OF_THE_WORK = re.compile(
    r"\b(?:me|tests?|commit\w*|branch\w*|prs?|pull requests?|migrations?|code|imports?|functions?|secrets?|comments?"
    r"|lint\w*|dependenc\w+|types?|scripts?|docs|documentation|docstrings?|repo\w*|modules?|quer(?:y|ies)|logs?|env"
    r"|exceptions?|errors|api|endpoints|components|variables?|classes|files|timestamps|ci|git|changelog|readme|sql"
    r"|handlers|credentials|tokens|keys|packages?|names|config\w*|prod\w*|strings|traces|json|utc)\b"
)
_MORE_VERBS = frozenset({"use", "sudo", "cd", "rm", "git", "quotation", "develop", "communicate", "code", "lie", "cat"})
_NO_ORDER = frozenset({"mind", "think", "see", "get", "fail", "end", "work", "forget"})
_SYMPTOMS = frozenset({"finish", "load", "stop", "complete", "return", "show", "reach", "resolve", "respond", "start"})
_OF_A_SCREEN = frozenset({"show", "display", "hide", "render", "open", "close", "redirect", "sort", "select", "be"})

_QUESTION = re.compile(
    r"[?？]\W*$|^\W*(?:¿|(?:why|how|what|which|where|who)\b(?! i )|(?:should|shall|do|did|can|could"
    r"|would) (?:i|we|they)\b"
    r"|(?:is|are|does|did) |do you\b)"
)
_FOR_ONCE = re.compile(
    r"\b(?:for now|this time|today|tonight|(?:for|in|during) this (?:task|one|ticket|pr|change|fix|step|refactor\w*"
    r"|session|chat|conversation|run|page|screen|form|function|case)|(?:while|as) you(?:'re| are)? (?:do|at)\w*)\b"
)
_OWN_PLAN = re.compile(r"\b(?:i'll|i will|i'm going to|i promise|i should)\b(?!.*\byou\b)")
_REPORTED = re.compile(
    r"\b(?:says?|said|told (?:me|us)|recommends?|claims?|states?)\b[^,;]{0,12}[:,]? (?:always|never)"
)
_COMPLAINT = re.compile(
    r"\b(?:you|it|they) (?:always|never|keeps?)\b|\b(?:crash|fail|hang|freeze|break|happen|throw)e?s\b|\bi get\b"
)
_POINTS_BACK = re.compile(
    rf"^\W*(?:(?:{_OPENERS}|{_OBLIGED}|{_FROM_NOW_ON}|{_EVER}|good|great|perfect|thanks|we|don't|do not)\W+){{0,6}}"
    r"(?:\w+ ){0,2}(?:(?:it|them|that one|this one|those)\b|the same\b(?! \w+ as)|(?:this|that) way"
    r"|(?:that|this|these|there)(?:\W*$|[,.!]| (?:again|from|going|in|for|to|when|every|first|please|file)\b))"
)
_NO_CONTENT = re.compile(
    rf"\b(?:{_OPENERS}|{_FROM_NOW_ON}|{_EVER}|{_HERE}|that|that's|this|is|the|rules?|here|every|time|again|do|it)\b"
)

_RULES_LEAD = re.compile(
    rf"\b(?:{_FROM_NOW_ON}|(?:ground|house|project|repo|team|general|coding|standing|my|our) (?:rules|conventions))\b"
    rf"|\b(?:rules?|conventions|guidelines)\b.{{0,20}}(?:\b{_HERE}|\bhere\b|\bto follow\b)|^\W*{_HERE}\W*$"
    r"|^\W*(?:(?:a few|a couple of|some|two|three|four|new) )?(?:rules|conventions)(?: for you)?\W*$"
    r"|\bto (?:always )?remember\W*$"
    r"|a partir de ahora|de ahora en adelante|de agora em diante|désormais|ab (?:jetzt|sofort)|d'ora in poi|отныне"
    r"|впредь|从现在开始|以后|今後|앞으로"
)
_CONDITION = re.compile(r"\b(?:if|when(?:ever)?|unless|before|after|while|during|until|once|except|inside|under)\b")
_PREAMBLE = re.compile(r"\b(?:before|while) (?:you|we|i) (?:start|begin|continue|proceed|go on|forget|remember)\b")
_BINDING_LEAD = re.compile(
    rf"{_CONDITION.pattern}|\b(?:always|never|don't|do not|not|no|avoid|stop)\b|^\W*(?:for|in|on) (?!this|our)"
)
_ASIDE = re.compile(
    rf"(?i)(?:[,;]| -| —) (?=(?:and |oh and )?(?:also|btw|by the way|remember|{_FROM_NOW_ON})\b)"
    rf"|(?<!oh) (?=and (?:{_FROM_NOW_ON})|(?:oh and|(?:and )?also) (?:always|never))"
)
_AFTERTHOUGHT = re.compile(r"(?i) (?=(?:and|but) (?:always|never))|, (?=always|never)")
_MARK = re.compile(rf"\b(?:{_EVER}|{_FROM_NOW_ON})\b")


def standing_rules(passages: Sequence[Passage]) -> list[str]:
    found = (_rule_in(passage, last=passage is passages[-1]) for passage in passages)
    rules = list(dict.fromkeys(rule for rule in found if rule and len(rule) <= _LONGEST))
    return rules if len(rules) <= _MOST_RULES else []


def points_back(sentence: str) -> bool:
    """Return whether a sentence leans on what came before it, as "never do that again" does."""
    plain = plainly(sentence)
    clauses = re.split(r"[,;] | and | - ", plain)
    marked = (clause for clause in clauses if _MARK.search(clause) and len(_MARK.sub("", clause).split()) > 1)
    return bool(_POINTS_BACK.match(next(marked, plain)))


def _rule_in(passage: Passage, *, last: bool) -> str | None:
    if passage.borrowed:
        # After a pasted text, people speak again.
        spoken = last and not passage.item and re.match(rf"(?i)(?:also|and|btw|oh|{_FROM_NOW_ON})\b", passage.text)
        return passage.text if spoken and _is_rule(passage.text) else None
    return _rule_under(_PREAMBLE.sub("", plainly(passage.lead)), passage)


def _rule_under(lead: str, passage: Passage) -> str | None:
    """Return the rule in a passage, given the line that introduces its list."""
    if _FOR_ONCE.search(lead):
        return None
    if _BINDING_LEAD.search(lead):
        # Without its lead, an item under "Never:" or "When you release:" would say something else.
        standing = _RULES_LEAD.search(lead) or re.search(r"\b(?:always|never)\W*$", lead)
        return passage.whole_list if standing or _is_rule(passage.text) else None
    if _RULES_LEAD.search(lead):
        return None if _is_ruled_out(plainly(passage.item)) else passage.item
    return next(filter(_is_rule, (_aside(passage.text), passage.text)), None)


def _aside(sentence: str) -> str:
    """Return what was tacked on to a task ("…, and from now on lint"), if it can be cut loose."""
    cut = _ASIDE.search(sentence) or _AFTERTHOUGHT.search(sentence, _RUNS_ON)
    if not cut:
        return ""
    before = sentence[: cut.start()]
    if len(before.split()) < 5 or _CONDITION.search(before[-_REACH_OF_CONDITION:].lower()) or _is_rule(before):
        return ""
    return sentence[cut.end() :]


def _is_rule(sentence: str) -> bool:
    if not sentence or len(sentence) > _LONGEST or sentence.rstrip("* ").endswith((":", "：")):
        return False
    plain = plainly(sentence)
    if _is_ruled_out(plain) or points_back(sentence) or _OWN_PLAN.search(plain) or _REPORTED.search(plain):
        return False
    if _is_explicit(plain) or states_foreign_rule(plain):
        return True
    return _is_implied(sentence, plain)


def _is_implied(sentence: str, plain: str) -> bool:
    """Return whether the sentence hints at a rule, and the scorer agrees."""
    if _COMPLAINT.search(plain) or len(sentence) > _RUNS_ON:
        return False
    obliges = _MUST_ALWAYS.search(plain) and _OF_THE_WORK.search(plain)
    hinted = obliges or _HINTED.search(plain) or _BEYOND_THIS_WORK.search(plain)
    # By words alone, so that a home gets the same rules with the embedding model and without.
    return bool(hinted) and load_scorer("lasting-words").probability(sentence_cues(sentence)) >= _LIKELY


def _is_ruled_out(plain: str) -> bool:
    content = re.findall(r"\w", _NO_CONTENT.sub("", plain))
    return len(content) < 4 or bool(_QUESTION.search(plain) or _FOR_ONCE.search(plain))


def _is_explicit(plain: str) -> bool:
    if _DECLARED.search(plain):
        return True
    if _any_orders(_ORDER.findall(plain), plain):
        return True
    if _COMPLAINT.search(plain):
        return False
    if _any_orders([verb for verb in _LATER_ORDER.findall(plain) if verb not in _SYMPTOMS], plain):
        return True
    if _WE_DO.search(plain) and re.search(_HERE, plain):
        return True
    commands = _any_orders(_COMMAND.findall(plain), plain)
    return bool(_CHOICE.search(plain) or (commands and _EACH_TIME.search(plain)))


def _any_orders(verbs: list[str], plain: str) -> bool:
    return any(_orders(verb, plain) for verb in verbs)


def _orders(verb: str, plain: str) -> bool:
    """Return whether this word, where an order would have its verb, tells the agent how to work."""
    if verb in _NO_ORDER:
        return bool(
            re.search(
                r"never (?:forget to|fail silently)|always (?:work|end|get|think) (?:in|on|with|my|approval)\b", plain
            )
        )
    if verb in _OF_A_SCREEN:
        return bool(_OF_THE_WORK.search(plain) or re.search(r"\bbe (?:brief|concise|honest|explicit)", plain))
    return verb in _MORE_VERBS or is_plain(verb)
