"""What is measured on a capture to tell whether it holds a lesson."""

import math
import re

from hub.language.words import FILLERS, stem, tokens

_MOST_TOKENS = 80
_SIGNS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "rule": r"\b(?:always|never|must|should|don'?t|do not|avoid|prefer|use|only|instead|rather than|stop|keep)\b"
        r"|, not\b|\b(?:siempre|nunca|immer|nie|niemals|keine?|toujours|jamais|sempre|mai|altijd|nooit|zawsze|nigdy"
        r"|alltid|aldrig|asla|selalu|jangan|всегда|никогда|нельзя|usar?|utilis\w+|verwende\w*)\b"
        r"|不要|必须|禁止|总是|使用|必ず|こと|항상|마세요",
        "cause": r"\b(?:because|since|so|otherwise|unless|or it|caused?|due to|means|turned out|porque|weil|car)\b",
        "condition": r"\b(?:when|whenever|if|before|after|first|until|without|antes|avant|vor|wenn|si)\b",
        "need": r"\b(?:needs?|requires?|has to|have to|lives?|belongs?|go(?:es)? in|ignores|breaks|fails|silently)\b",
        "payoff": r"\b(?:showed|revealed|exposed|caught|found|solved|fixed it|saved|avoided|cut|halved|faster|made)\b",
        "now": r"\b(?:today|tomorrow|yesterday|tonight|now|currently|still|again|later|yet|at the moment"
        r"|this (?:time|morning|afternoon|week|run|session|pr|branch))\b",
        "vague": r"\b(?:something|somehow|things?|stuff|maybe|not sure|no idea|seems?|weird|a bit|some|everything)\b",
        "praise": r"\b(?:good|great|nice|best|better|important|careful|clean|quality|properly|well|fine)\b",
        "finished": r"\b(?:done|finished|completed?|successfully|succeeded|passed|passing|green|works|ready)\b",
        "trial": r"\b(?:(?:just|only|is|another) (?:a )?test(?:ing)?|ignore|delete (?:me|this))(?:\W*$|,)"
        r"|^test\w*\W*\w*$|\b(?:dummy|placeholder|hello|foo|lorem|captures?)\b|^(?:asd|sdf|qwe|(\w+) \1\b)",
        "speaker": r"\b(?:i|i'm|i'll|me|my|let's)\b",
        "past_opening": r"^\W*(?:\w+ed|ran|wrote|made|got|sent|built|read|found|did)\b",
        "ongoing_opening": r"^\W*\w+ing\b",
        "reference": r"#\d+|\b(?-i:[A-Z]{2,})-\d+|\bline \d+|\b\d+ (?:of|files|tests|errors|warnings|commits)\b",
        "digit": r"\d",
        "code": r"`|(?<!\S)--?[a-z]|\w[_/=]\w|\w\.[a-z]|\w\(|(?-i:[a-z][A-Z])",
        "two_parts": r"[,;:.，；] ?\S+ \S+ \S",
        "question": r"[?？]\s*$",
        "exclamation": r"!\s*$",
        "foreign": r"[^\W\x00-\x7f]",
    }.items()
}


def noise_cues(text: str) -> dict[str, float]:
    words = [word for word in tokens(text)[:_MOST_TOKENS] if word[0].isalnum()]
    stems = ["0" if word[0].isdigit() else stem(word) for word in words]
    telling = sum(word not in FILLERS for word in words)
    cues = {f"has:{root}": 0.5 for root in stems}
    cues |= {name: 1.0 for name, sign in _SIGNS.items() if sign.search(text, 0, 600)}
    cues |= {"length": math.log1p(telling), f"words:{min(len(words), 6)}": 1.0}
    if words:
        cues |= {f"opens:{words[0]}": 0.7, f"ends:{stems[-1]}": 0.4}
    return cues
