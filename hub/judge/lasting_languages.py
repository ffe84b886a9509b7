"""The cues of `lasting_cues` in other languages. They share its names, and so the weights that English taught."""

from hub.judge.standing_languages import FROM_NOW_ON

FOREIGN_CUES = {
    "standing": rf"{FROM_NOW_ON}|\b(?:siempre|nunca|jam[aá]i?s|cada vez|sempre|toda vez|toujours|chaque fois"
    r"|immer(?! noch)|nie(?:mals)?|jedes mal|ogni volta|altijd|nooit|zawsze|nigdy|всегда|никогда"
    r"|каждый раз|vuelvas a)\b"
    r"|永远|始终|每次|一律|以后|必ず|常に|毎回|絶対|항상|절대|매번",
    "forbids": r"\b(?:no (?:me |lo |la |le |los |las )?(?:uses|hagas|toques|pongas|agregues|crees|cambies|borres|corras"
    r"|inventes|modifiques|ejecutes|subas|escribas|vuelvas)|dej[aá] de|basta de|nada de|não (?:use"
    r"|faça|mexa|crie|altere)"
    r"|pare de|arrête de|n'utilise[sz]? pas|ne touche[sz]? pas|pas de|keine?|hör auf|non (?:usare|fare|toccare)|smetti"
    r"|не \w+(?:ай|уй|яй|ши)(?:те)?|не надо|хватит|нельзя)\b|不要|别|禁止|不准|不许|ないで|やめて|지 ?마|금지",
    "obliges": r"\b(?:tienen? que|hay que|deben?|deber[ií]an?|tem que|devem?|il faut|doi(?:t|vent)"
    r"|muss|müssen|soll(?:en|te)?"
    r"|devono|bisogna|долж\w+|нужно|надо)\b|必须|应该|务必|べき|なければ|해야",
    "we do": r"\b(?:usamos|utilizamos|trabajamos|manejamos|hacemos|on utilise|nous utilisons|chez nous|bei uns|usiamo"
    r"|wir (?:verwenden|benutzen|nutzen)|мы используем|у нас)\b|我们(?:用|使用|都|不)|うちでは|우리는",
    "this place": r"\b(?:(?:en este|neste|nesse|dans ce|in diesem|in questo|в этом) (?:pro\w+|repo\w*|проекте)"
    r"|todo (?:el|o) (?:sistema|proyecto|projeto|c[oó]digo))\b|这个项目|本项目|项目[里中]"
    r"|このプロジェクト|このリポジトリ|이 프로젝트",
    "contrast": r"\b(?:en (?:vez|lugar) de|em vez de|ao invés de|au lieu de|plutôt que|(?:an)?statt|invece di|вместо"
    r"|а не)\b|, (?:não|pas|nicht|non) |而不是|ではなく|じゃなくて|대신|말고",
    "told": r"\b(?:te (?:lo )?(?:dije|ped[ií]|pidi[oó])|j[aá] (?:te )?(?:disse|falei)"
    r"|je t'ai (?:déjà )?dit|schon gesagt"
    r"|ti ho detto|я же (?:говорил|просил|сказал)а?)\b|说过|说了|言った|말했",
    "remember": r"\b(?:record[aá]|recuerda|acordate|ten[eé]? en cuenta|no olvides|lembre|n'oublie pas|retiens|merk dir"
    r"|denk daran|ricorda\w*|запомни|помни|учти)\b|记住|记得|注意|覚えて|기억",
    "everywhere": r"\b(?:tod[oa]s l[oa]s|cualquier|ning[uú]n\w*|todos os|qualquer|tous les|partout|überall|alle|tutti"
    r"|ovunque|везде|все)\b|所有|全部|统一|すべて|全て|모든",
    "tool choice": r"\b(?:us[aá]r?|utili[zs]\w+|verwende\w*|benutze\w*|использ\w+)\b|使用|使[っういわ]|사용",
    "wish": r"\b(?:no (?:l[oa]s? )?quiero|no me gustan?|prefiero|não quero|prefiro"
    r"|je (?:ne )?veux pas|je préfère|lieber"
    r"|non voglio|preferisco|не хочу|предпочитаю)\b|不想|不喜欢|不希望",
    "custom": r"\b(?:convenci[oó]n|est[aá]ndar|reglas?|padrão|regras?|règles?|regeln?|konvention|regol[ae]|правил\w+)\b"
    r"|规范|规则|约定|ルール|規約|규칙",
    "symptom": r"\b(?:sigue|no (?:anda|funciona|aparece|carga)|falla|não funciona|erro|erreur"
    r"|ne marche pas|fehler|errore"
    r"|ошибк\w+|не работает)\b|报错|错误|失败|还是|エラー|오류|에러",
    "question mark": r"？|¿|[吗呢]$",
}
