"""What a sentence's wording says about whether it holds a lasting lesson. The weights give each cue its worth."""

import functools
import re
from itertools import pairwise

from hub.judge.lasting_languages import FOREIGN_CUES
from hub.language.passages import without_quotations
from hub.language.wording_verbs import from_gerund, from_past, from_third_person, is_plain

_LONGEST = 600  # characters
_TOKEN = re.compile(r"[\u3040-\u9fff]|\w+(?:'\w+)?|[?!,:;.]")
_MARKUP = re.compile(r"</?\w[^<>]{0,200}>|&#?\w{1,8};")
_SPELLINGS = {
    **{word.replace("'", ""): word for word in ("don't", "didn't", "doesn't", "isn't", "can't", "won't", "shouldn't")},
    **{word.replace("'", ""): word for word in ("that's", "what's", "i'm", "you're", "there's", "let's")},
    "u": "you",
    "ur": "your",
    "pls": "please",
    "plz": "please",
}
# These keep their own name in a turn's outline; any other word stands for its kind, whatever the subject.
_GRAMMAR_WORDS = re.compile(
    r"[?!,:;.]|i|you|we|it|they|that|this|th[eo]se|there|here|our|my|your|me|us|the|an?|is|are|was|were|be|ha(?:s|ve)"
    r"|do|does|did|not|no|never|always|only|all|every|any|in|on|at|to|for|of|with|from|by|through|before|after|when|if"
    r"|and|but|or|so|now|just|please|can|could|should|must|will|would|what|why|how|where|which|who|\w+'\w+"
)
_PATTERNS = {
    "standing": r"\b(?:always|never|ever|every(?: time|where)?|each time|whenever|any ?time|from (?:now|here) on"
    r"|going forward|in (?:the )?future|next time|by default|throughout|across|as a rule)\b",
    "custom": r"\b(?:conventions?|policy|rules?|standards?|style|prefer\w*|rather|house|idiomatic|consistent|pattern"
    r"|usually|normally|like (?:the (?:rest|others?)|every\w+))\b",
    "this place": r"\b(?:in|on|for) (?:this|our) (?:repo\w*|project|codebase|team|app|service|shop|company)\b"
    r"|(?<!^)\bhere\b(?!'s| is| too)",
    "we do": r"\bwe(?:'re)? (?!need|should|can\b|could|want|got|had|were|will|might|\w+ed\b)\w+",
    "ours": r"\bour\b",
    "remember": r"\b(?:remember|keep in mind|bear in mind|don't forget|note that|fyi|btw|by the way|for the record"
    r"|reminder|memori[sz]e|note (?:it |that |this )?down|make a note)\b",
    "rules file": r"\b(?:agents?|claude|gemini|contributing)\.md\b|\.mdc\b|cursor ?rules|copilot-instructions"
    r"|\b(?:rules? files?|(?:your|the|a|agent|project) (?:rules?|memory|guidelines|instructions)|agent notes)\b",
    "everywhere": r"\b(?:every(?:thing|where)?|anywhere|nowhere|nothing|any|all (?:of )?(?:our|new|the|my)|whole"
    r"|entire|each|globally|altogether|for good|no longer|any ?more)\b",
    "only": r"\b(?:only|exclusively|nothing else|strictly|single source|one place)\b",
    "wish": r"\bi(?:'d| really| just)? (?:don't (?:want|like|need|care)|do not (?:want|like)|hate|prefer|dislike"
    r"|never want|rather)\b|\bwe (?:don't|do not|never) (?:want|need|care)\b",
    "tool choice": r"\b(?:use|uses|using|stick (?:to|with)|go with|switch(?:ed|ing)? to|moved? (?:to|off)|follow)\b",
    "setup": r"\b(?:i'm|i am|we're|we are) (?:on|using|running)\b|\b(?:i|we) (?:use|run|deploy)\b"
    r"|\b(?:my|this) (?:machine|box|laptop|mac|pc|setup|shell)\b",
    "tooling": r"\b(?:pnpm|npm|yarn|bun|uv|pip|poetry|conda|venv|docker|podman|powershell|bash|zsh|windows|wsl|brew"
    r"|pytest|jest|vitest|tailwind|typescript|makefile|gradle|maven|eslint|ruff|prettier)\b",
    "way of working": r"\b(?:hard-?cod\w+|mock\w*|fallbacks?|emojis?|comments|workarounds?|hacks?|duplicat\w+|guess\w*"
    r"|assum\w+|fake|placeholders?|naming|english|backwards? compat\w+|dependenc\w+|librar\w+|inline|reus\w+)\b",
    "who does it": r"\b(?:myself|(?:ask|tell|check with|asking|telling) me|without (?:asking|my|me|checking)"
    r"|(?:unless|until) i|before you|after you|when(?:ever)? you|permission|approval)\b",
    "objects": r"^(?:no+|nope|nah|wrong|again|wait|stop|ugh|actually)\b",
    "screen": r"\b(?:buttons?|icons?|pages?|screens?|modal|sidebar|header|footer|padding|margin|colou?rs?|click\w*"
    r"|dropdown|menu|tabs?|rows?|columns?|width|height|bigger|smaller|darker|lighter|screenshot)\b",
    "you did": r"(?<!can )(?<!could )(?<!would )(?<!do )(?<!thank )(?<!are )\byou(?:'ve|'re)? (?:just |only )?"
    r"(?:\w+ed|\w+ing|didn't|keep|never|forgot|left|broke|made|put|ran|wrote|said|took|went|did|have|should\w*)\b",
    "told": r"\b(?:i|we)(?:'ve)? (?:already |just )?(?:told|said|asked|mentioned|agreed|didn't ask|never asked)\b",
    "obliges": r"\b(?:must|should(?:n't)?|ha(?:s|ve) to|needs?|required|mandatory|supposed to|meant to)\b",
    "forbids": r"\b(?:don't|do not|stop|quit|avoid|no more|banned|forbidden|off limits|not allowed|hands off"
    r"|leave \w+(?: \w+){0,3} alone)\b",
    "contrast": r"\binstead of\b|\brather than\b|, (?:not|never|no)\b|^\w+(?: \S+){0,2} not \S+$",
    "belongs": r"\b(?:belongs?|lives?|go(?:es)?|stays?|sits?|comes?) (?:in|under|through|to|from|out|next|behind)\b",
    "harm": r"\b(?:breaks?|leaks?|hides?|blocks?|kills?|bites?|wipes?|flaky|hack\w*|unreadable|noise|smell|overkill"
    r"|too (?:\w+)|over-?\w+ed|unsafe|insecure|deprecated|otherwise|or (?:it|the|else))\b",
    "already there": r"\b(?:already|existing|there's an?)\b",
    "negation": r"n't\b|\b(?:not|no|never|nothing|without)\b",
    "but": r"\b(?:but|though|although|except|however)\b",
    "pleased": r"\b(?:thanks?|thx|great|nice|good|perfect|cool|awesome|love|lovely|brilliant|excellent|sweet|cheers"
    r"|neat|works|worked|fine|beautiful|wow|yay)\b",
    "next": r"^(?:\w+[,.!]? )?(?:now|next|then|also|and|let's)\b|\b(?:as well|too)$",
    "for once": r"\b(?:for now|today|tomorrow|tonight|yesterday|later|this time|this morning|yet|(?:mon|tues|fri)day"
    r"|next week|last night|a (?:sec|minute|moment))\b",
    "own doing": r"\bi(?:'ll|'m|'ve| will| was| think| guess| \w+ed| forgot| ran| meant)\b|\blet me\b"
    r"|\bmy (?:bad|mistake)",
    "sorry": r"\b(?:sorry|oops|my bad|my fault|never ?mind|no (?:problem|worries|rush|idea))\b",
    "asks": r"^(?:\w+, )?(?:what|how|where|which|who|when|is|are|does|do (?:we|you|i)|did|can|could|will|would|any)\b",
    "asks why you": r"\bwhy (?:did|are|do|would|have)(?:n't)? you\b",
    "new work": r"^(?:\w+[,.!]? )?(?:add|create|write|build|implement|make|show|list|fix|run|try|check|open|generate"
    r"|update|rename|deploy|explain|set up|find|look|give|draft|convert)\b",
    "pasted": r"\w(?:error|exception|warning)\b|\b(?:error|fatal|warning|panic|failed|traceback|err)\b ?[:!\[(]"
    r"|\w:\d+|^\W{2}|\bnot found\b|\bdenied\b|\brefused\b",
    "symptom": r"\b(?:crash\w*|fail(?:s|ed|ing)|hangs?|stuck|blank|bug|still|getting|error|down|shows|says|returns)\b",
    "number": r"\d",
    "question mark": r"\?\W*$",
    "no words": r"^\W*$",
}
# A clause that opens with one of these and a verb is an order; "the spinner never stops" is not.
_ORDER = re.compile(
    r"(?:^|[,.;:!] |\b(?:and|also|but|please|so|oh|ok|just|we|should|must) )(always|never|don't|do not)"
    r"(?: ever| just)? (?!worry|mind|know|think|forget|see|care|bother)([\w-]+)"
)
_STRENGTH = {"always": "standing", "never": "standing"}
_COMPILED = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}
_FOREIGN = {name: re.compile(pattern) for name, pattern in FOREIGN_CUES.items()}


def plainly(sentence: str) -> str:
    """Return the text as every pattern reads it: lower case, usual spelling, no markup or quotations."""
    plain = _MARKUP.sub(" ", sentence[:_LONGEST]).lower().replace("’", "'").replace("**", "")
    plain = re.sub(r"\b[a-z]+\b(?!')", lambda word: _SPELLINGS.get(word[0], word[0]), without_quotations(plain))
    return " ".join(plain.split()).rstrip(".!。！ ")


def sentence_cues(sentence: str) -> dict[str, float]:
    plain = plainly(sentence)
    words = _TOKEN.findall(plain)
    kinds = [_kind(word) for word in words]
    # Or a long sentence would be surer of itself than a short one, only for having more words.
    share = min(1.0, (12 / max(1, len(words))) ** 0.5)
    cues = {f"word {word}": 0.5 * share for word in words}
    cues |= {f"pair {a} {b}": 0.4 * share for a, b in pairwise(["^", *words, "$"])}
    cues |= {f"outline {a} {b}": 0.25 * share for a, b in pairwise(["^", *kinds, "$"])}
    cues |= {f"opens {' '.join(kinds[:length])}": 0.3 for length in (2, 3)}
    cues |= {name: 1.0 for name, pattern in _COMPILED.items() if pattern.search(plain)}
    cues |= {name: 1.0 for name, pattern in _FOREIGN.items() if pattern.search(plain)}
    orders = _ORDER.findall(plain)
    cues |= {f"order {_STRENGTH.get(word, 'negative')}": 1.0 for word, verb in orders if is_plain(verb)}
    cues[f"length {min(len(words).bit_length(), 4)}"] = 1.0
    return cues


@functools.lru_cache(maxsize=4096)
def _kind(word: str) -> str:
    if _GRAMMAR_WORDS.fullmatch(word):
        return word
    if is_plain(word):
        return "VERB"
    if from_past(word):
        return "PAST"
    if from_gerund(word) or word.endswith("ing"):
        return "ING"
    return "VERBS" if from_third_person(word) else "PLURAL" if re.search("[^su]s$", word) else "WORD"
