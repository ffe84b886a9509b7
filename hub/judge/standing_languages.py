"""The marks of a standing rule in languages other than English, where they are precise.

"Always" and "never" describe faults as often as they give orders, so they count only beside a verb in its
commanding form, or one that says how a team works.
"""

import re

FROM_NOW_ON = (
    r"\b(?:a partir de (?:ahora|agora|hoy)|de (?:ahora|aqu[ií]|ac[aá]) en (?:adelante|m[aá]s)|de agora em diante"
    r"|daqui (?:pra|para|em) (?:a )?(?:frente|diante)|d[ée]sormais|dor[ée]navant|[àa] partir de maintenant|à l'avenir"
    r"|ab (?:jetzt|sofort)|von (?:jetzt|nun) an|(?:zu)?künftig|d'ora in (?:poi|avanti)|da ora in poi|vanaf nu|voortaan"
    r"|od teraz|bundan (?:sonra|böyle)|mulai sekarang|từ (?:giờ|nay)|отныне|впредь|с этого момента|відтепер)\b"
    r"|[从從]现在(?:开始|起)|從現在|从今|今后|(?:^|[，,。])以[后後](?:都|请|請|不|别|要|所有|每|一律|用|写|提交|你)"
    r"|今後は|これからは|以降は|앞으로는|앞으로 |이제부터"
)
_SPANISH = (
    r"(?:us|utiliz|ejecut|agreg|avis|pregunt|revis|verific|dej|guard|cre|valid|document|actualiz|prob)[aá]"
    r"|corr[eé]|escrib[eií]|respond[eé]|haz|hacé|pon|poné|mant[eé]n|añade|incluye"
)
_PORTUGUESE = r"use|utilize|rode|execute|faça|escreva|responda|adicione|crie|mantenha|verifique|pergunte|coloque|altere"
_ITALIAN = r"usa|esegui|scrivi|rispondi|fai|aggiungi|metti|chiedi|controlla|lancia"
_FRENCH = r"utilise|lance|écris|réponds|fais|ajoute|mets|vérifie|demande|exécute|commite?|pousse|modifie|touche|pense"
_GERMAN = r"verwende|benutze?|nutze|schreibe?|führe|antworte|mache?|frage?|prüfe|committe|pushe|ändere|lösche|teste"
_RUSSIAN = r"\w+(?:[ауяе]й|ши|ди|ти|ри|ни)(?:те)?"
_START = r"(?:^\W*|[,;:] |\b(?:y|e|et|und|и|por favor|bitte|пожалуйста|también|ademas|además) )"
_ORDERS = (
    rf"{_START}siempre (?:{_SPANISH})(?:me|r)?\b(?! (?:el|la) mism)",
    rf"{_START}(?:{_SPANISH})(?:me)? siempre\b",
    rf"{_START}(?:nunca|jam[aá]s)(?: m[aá]s)? (?:me |le )?(?!antes)(?:\w{{2,}}es|hagas|pongas|subas"
    r"|escribas|corras|añadas)\b",
    r"\bno (?:me )?vuelvas a (?!hacer(?:lo| eso))\w+",
    r"\b(?:siempre|nunca|sempre) (?:usamos|utilizamos|debes|ten[eé]s que|tienes que|hay que|usiamo)\b",
    r"\b(?:en este|neste|nesse|in questo) (?:proyecto|projeto|progetto|repo\w*),? (?:\w+ )?(?:usamos|se usa|usiamo)\b",
    rf"{_START}(?:sempre|nunca|jamais)(?: mais)? (?:{_PORTUGUESE})\b",
    rf"{_START}(?:{_PORTUGUESE}|{_ITALIAN}) sempre\b",
    r"\bnon \w+(?:are|ere|ire) mai\b|\bnon usare mai\b",
    rf"{_START}(?:(?:{_FRENCH})[sz]?|on utilise|nous utilisons|il faut) toujours\b",
    rf"{_START}(?:ne (?:{_FRENCH}|\w+ez) jamais|n'(?:{_FRENCH})z? jamais|(?:ne jamais"
    r"|toujours) \w+er)\b|\bne faut jamais",
    rf"{_START}(?:{_GERMAN}|wir (?:verwenden|benutzen|nutzen)) (?:bitte |hier )?(?:immer(?! noch)|nie|niemals|stets)\b",
    r"^\W*(?:bitte (?:immer|nie)|niemals|immer(?! noch| wenn| wieder)|nie) .*(?:en|ern)\W*$",
    r"\bgebruik (?:altijd|nooit)\b|\b(?:zawsze|nigdy nie) \w+(?:aj|uj|sz)\b",
    rf"{_START}(?:всегда|никогда не|завжди|ніколи не) {_RUSSIAN}\b(?<!ый)",
    r"(?:永[远遠]|千万|絕對|绝对)(?:不要|别|不能)|(?:始终|总是|一律|永远)(?:要|使用|用)|请(?:始终"
    r"|总是)|每次.{0,20}(?:都要|都必须|务必)",
    r"(?:必ず|常に|毎回).{1,60}(?:ください|こと|して|って|ように)\W*$|(?:絶対に?|決して"
    r"|二度と).{1,60}(?:ないで|ないこと|禁止)",
    r"(?:항상|반드시|언제나).{1,60}(?:세요|줘|해라|할 것|하자|사용해)\W*$|절대.{1,60}(?:마|마세요"
    r"|말 것|말아 ?줘|마라)\W*$",
)
_RULE = re.compile("|".join((FROM_NOW_ON, *_ORDERS)))
_NO_RULE = re.compile(
    r"\b(?:por ahora|esta vez|por enquanto|desta vez|pour l'instant|cette fois|diesmal|per ora|на этот раз)\b"
    r"|这次|今回|이번에|[吗嗎か]\W*$"
    r"|\b(?:hagas|faça|fais|mach|fare mai) (?:eso|esto|isso|ça|das|più)\b|\b(?:hazlo|hacelo) as[ií]"
    r"|\bтак(?: больше)?\W*$"
    r"|这样做?\W*$|そうして"
)


def states_foreign_rule(plain: str) -> bool:
    return bool(_RULE.search(plain)) and not _NO_RULE.search(plain)
