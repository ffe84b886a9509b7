"""Tells an order from a description, by its own words and by the title that it stands under."""

import re

from hub.language.wording_verbs import is_plain
from hub.language.words import word_set

_CODE = re.compile(r"`[^`]*`")
_QUOTED = re.compile(r"\"[^\"]{1,300}\"|“[^”]{1,300}”")
_CLAUSE_BREAK = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;:]\s+|\s[—–-]+\s|—|[。！；：]|\s(?:→|->)\s")
_COLON_BEFORE_OBJECT = re.compile(r"\b(use|run|to|as|in|with|avoid):(?= )")
_CONDITION = re.compile(
    r"(?:when(?:ever)?|if|before|after|for|in|on|once|while|unless|until|to|during|where|inside|at|as|by default"
    r"|otherwise|instead|then|first|finally|also)\b"
)
_SOFTENERS = re.compile(r"(?:(?:please|then|also|just|only|first|now|instead|and|but|so|\w{3,}(?<!p)ly) )*")
_OPENS_AN_ORDER = re.compile(r"(?:always|never|do not|don't|dont|no(?! longer)|avoid|prefer|must|make sure|be)\b(?!-)")
_DUTY = re.compile(
    r"\b(?:must|mustn't|shall|should|shouldn't|ought to|may not|may only|(?:you|we) (?:need|have) to|needs? to be"
    r"|ha(?:s|ve) to|(?:is|are) (?:\w+ )?(?:required|mandatory|forbidden|prohibited|banned|preferred|discouraged"
    r"|not allowed|not permitted|off.limits)|required for|(?:every|each) (?:\w+ ){1,3}needs"
    r"|(?:we|you|i) (?:always|never|only|use|prefer|avoid|don't"
    r"|do not)|user (?:prefers|wants)|, (?:never|not it)|(?:and|but|so) (?:never|do not|don't)|goe?s? (?:in|into|under"
    r"|through)|belongs? (?:in|to|under))\b|, never\b|^(?:forbidden|prohibited|required|mandatory|banned)\b"
    r"|(?<![\w-])(?:required|only|forbidden|preferred)[.!]?$"
)
_FIRM = re.compile(
    r"(?:^\W*|[.;:,—] )(?:always|never|do not|don't|avoid|prefer|only use|use only)\b(?!-)"
    r"|\b(?:must|should|forbidden|not allowed|всегда|никогда|нельзя|запрещено)\b|必须|禁止|不要|必ず|반드시"
)
_RULES_COLUMN = re.compile(
    r"(?:rules?|conventions?|guidelines?|standard|policy|requirement|naming|style|do|do this|always|must|prefer"
    r"|preferred|use|use this|not|not this|(?:\w+ ){0,2}instead(?: of)?|what to do|правило|规则|规范|ルール|規約)"
)
_SHOUTED = re.compile(r"\b(?:NEVER|ALWAYS|MUST|ONLY|NOT|FORBIDDEN|IMPORTANT|CRITICAL)\b|^[❌🚫⛔]")
_MORE_VERBS = word_set("""
    aim adhere alphabetize annotate arrange capture co-locate colocate communicate comply conform consolidate decide
    determine discover eliminate employ emphasize encapsulate establish examine execute flag gather group highlight
    identify indicate inform leverage localize look memoize obtain organise organize prioritise prioritize recommend
    redo refer refrain rethrow reuse strive structure state stick surround terminate think utilize watch err judge
    scrub quote lead cross-check sign-off opt lean assess address express
""")
# After these the first word was a noun: "Test files mirror the source", "Build output is in dist".
_PREDICATE = re.compile(
    r"\S+ (?:(?!the |a |an |it |that |what |which |when |if |all |sure |to )\S+ ){0,2}"
    r"(?:is|are|was|were|has|have|lives?|contains?|runs|uses|includes|provides|can|will)\b"
)
_OBJECT = word_set("""
    the a an it them all any every each your this that these those only one no both everything anything with before
    after to from in on into via as at by for
""")
# Seldom nouns, so whatever follows them is their object.
_ONLY_VERBS = word_set("""
    use add avoid keep write follow ensure include run put make create remove delete ask prefer apply define validate
    verify handle treat wrap give leave explain implement maintain update read choose provide preserve catch throw
    raise respond reply let do check set pass return place store mock pin prefix organize prioritize consider
""")
_POINTER = re.compile(
    r"(?:see|note|refer to|learn|think of|imagine|let's|let me|welcome|follow (?:these|this|the following))\b"
)
_FOREIGN_ORDER = re.compile(
    # Russian and Ukrainian: words of duty, and an imperative or an infinitive that opens a clause.
    r"\b(?:всегда|никогда|нельзя|запрещ\w+|обязательн\w+|долж(?:ен|на|но|ны)|нужно|необходимо|следует|только|завжди"
    r"|ніколи|избега\w+|предпочит\w+)\b"
    r"|(?:^|[.,:;—] )(?:не )?(?:[а-яё]{2,}(?:[ауяе]й(?:те|ся)?|ите|ьте|[аеияы]ть(?:ся)?)(?<!лей)(?<!тей)"
    r")\b"
    r"|\b(?:используй|пиши|проверь|добавь|запусти|храни|держи|делай|начни|прочти|обратись|убедись|сохрани)(?:те)?\b"
    # Chinese, Japanese and Korean.
    r"|必须|必須|禁止|不要|不得|不能|不允许|不应|严禁|务必|应该|应当|请|請|始终|总是|一律|避免|优先|确保|遵循|遵守|切勿|只能|统一使用"
    r"|(?:^|[，。：])(?:使用|保持|先|别)|[前后时][，,]?(?:先|要|需|运行|执行)"
    r"|必ず|常に|ください|こと(?:[。.]|$)|べき|ないで|てはいけ|てはなら|なければ|厳禁|推奨|避け|ましょう"
    r"|(?:しない|使わない|使う|書く|従う|行う|する|付ける|入れる|置く|保つ|守る|を(?:使用|優先)|[にで]統一)"
    r"(?:[。.（(：:]|$| —)"
    r"|반드시|항상|절대|금지|[하마]세요|해야|[할말] 것|사용한다|않는다"
    # Spanish, Portuguese, Italian, French, German, Dutch and Polish.
    r"|\b(?:siempre|nunca|jamás|debes?|deben|prohibido|evita|evitar|sempre|deve|devem|evite|toujours|jamais|doit"
    r"|doivent|interdit|évite[rz]|immer|niemals|nie|muss|müssen|soll|sollen|darf|dürfen|verboten|keine|altijd|nooit"
    r"|zawsze|nigdy)\b|(?:^|[.:] )(?:usa|usar|utiliza|utilice|utilise[rz]|verwende|benutze|nutze|não|ne|non usare"
    r"|escribe|ejecuta|schreibe|gebruik)\b"
)
_RULES_TITLE = re.compile(
    r"\b(?:rules?|conventions?|guidelines?|standards?|style|practices?|principles?|polic(?:y|ies)|constraints?"
    r"|guardrails?|boundaries|preferences?|naming|etiquette|non-negotiables?|invariants?|always|must|follow"
    r"|required|mandatory|prefer|preferred|^(?:do|dos|do's|use|important|critical)$|reglas|regras|règles|regeln)\b"
    r"|правил|соглашени|стиль|规范|规则|约定|原则|準則|准则|規約|ルール|規則|方針|규칙"
)
_DESCRIBING_TITLE = re.compile(
    r"\b(?:overview|about|introduction|architecture|structure|layout|stack|technolog\w+|features?|commands?|scripts"
    r"|modules|components|packages|statistics|status|history|references?|resources|links|glossary|context)\b"
    r"|обзор|описание|структура|архитектура|команды|概述|简介|结构|架构|概要|構成"
)
_OCCASION_TITLE = re.compile(
    r"(?:before|after|when(?! to | not to )|if|during|while|only (?:in|on|for|when)) \w|(?:in|on|for) .+ only$"
    r"|(?:in|on) (?:ci|production|staging|windows|macos|linux)\b"
)
_DESCRIBING_LEAD = re.compile(r"(?:this|it|which)(?: \w+)?(?: will| can)?|.*\b(?:includes?|provides|supports|means?)")
_BAN_TITLE = re.compile(
    r"(?:(?:\w+ ){0,4}(?:never|don'?ts?|do not|must not|should not|avoid|not to do|forbidden|prohibited|banned"
    r"|not allowed|dislikes|anti-?patterns?)(?: (?:do|use|run|ever|this|these|any|of|the|following|to|avoid|things|list"
    r"|patterns|actions|commands|practices|operations))*|никогда|нельзя|запрещено|запреты|.{0,6}(?:禁止|严禁|不要).{0,4}"
    r"|やってはいけないこと|금지.{0,4}|nunca|niemals|jamais)"
)
_EXAMPLE_TITLE = re.compile(
    r"(?:(?:\w+ ){0,2}(?:examples?|samples?)(?: \d+)?|(?:example|sample) .*|for instance|e\.g|good|bad|wrong|correct"
    r"|before|after|(?:table of )?contents|примеры?|.{0,4}示例|例|例えば)"
)


def gives_order(text: str) -> bool:
    """Return whether a text tells its reader what to do, or what has to be."""
    spoken = _QUOTED.sub("it", _CODE.sub("it", text))
    if _SHOUTED.search(spoken):
        return True
    plain = spoken.lower().replace("’", "'").replace("*", "")
    if plain.rstrip().endswith(("?", "？")) and not _CLAUSE_BREAK.search(plain):
        return False
    if _DUTY.search(plain) or _FOREIGN_ORDER.search(plain):
        return True
    return any(map(_is_order, _CLAUSE_BREAK.split(_COLON_BEFORE_OBJECT.sub(r"\1", plain))))


def opens_with_order(text: str) -> bool:
    """Return whether one of a text's sentences starts as an order, which is surer than a verb after a colon."""
    sentences = re.split(r"[.!?] ", _CODE.sub("it", text).lower())
    return any(_is_order(_CLAUSE_BREAK.split(sentence)[0]) for sentence in sentences)


def is_firm(text: str) -> bool:
    """Return whether a text is an order beyond doubt. "Run the tests" may only say what a command does."""
    plain = _QUOTED.sub("it", _CODE.sub("it", text)).lower().replace("’", "'")
    return _FIRM.search(plain) is not None


def heads_rules(column: str) -> bool:
    return bans(column) or _RULES_COLUMN.fullmatch(_title(column)) is not None


def sets_condition(lead: str) -> bool:
    """Return whether a lead-in says when its items hold, as "Before you commit:" does."""
    words = _title(lead)
    return bool(_CONDITION.match(words) or re.search(r"\b(?:when|if|before|after|unless|ask first)\b", words))


def names_rules(title: str) -> bool:
    return _RULES_TITLE.search(_title(title)) is not None


def names_description(title: str) -> bool:
    return _DESCRIBING_TITLE.search(_title(title)) is not None and not names_rules(title)


def describes(lead: str) -> bool:
    """Return whether the items after these words say what something does, as after "This will:"."""
    return _DESCRIBING_LEAD.fullmatch(_title(lead)) is not None and not gives_order(lead)


def names_occasion(title: str) -> bool:
    return _OCCASION_TITLE.match(_title(title)) is not None


def bans(title: str) -> bool:
    """Return whether what stands under this title is what not to do."""
    words = _title(title)
    return _BAN_TITLE.fullmatch(words) is not None and not re.search(r"\b(?:do'?s?|always) (?:and|vs) ", words)


def names_examples(title: str) -> bool:
    words = _title(title)
    return _EXAMPLE_TITLE.fullmatch(words) is not None and not is_plain(words.partition(" ")[0])


def _title(text: str) -> str:
    words = re.sub(r"\([^()]*\)", "", text[-200:].lower().replace("’", "'")).replace("&", "and").replace("/", " and ")
    return " ".join(re.findall(r"[^\W_]+(?:['.-][^\W_]+)*", words))


def _is_order(clause: str) -> bool:
    clause = re.sub(r"^[\W_]*(?:\d+[.)] )?", "", clause)
    if _CONDITION.match(clause):
        return any(map(_opens_with_order, [clause, *clause.split(", ")[1:]]))
    return _opens_with_order(clause)


def _opens_with_order(clause: str) -> bool:
    clause = _SOFTENERS.sub("", clause, count=1)
    verb, _, rest = clause.partition(" ")
    verb = verb.rstrip(",")
    if not rest or _POINTER.match(clause):
        return False
    if _OPENS_AN_ORDER.match(clause):
        return True
    if not is_plain(verb) and verb not in _MORE_VERBS:
        return False
    if rest.partition(" ")[0] in _OBJECT or verb in ("ensure", "verify", "confirm"):
        return True
    if _PREDICATE.match(clause):
        return False
    return (
        verb in _ONLY_VERBS or rest.count(" ") >= 3 or re.search(r"\b(?:before|after|first|\w+ly)\b", rest) is not None
    )
