"""Masks secrets. A pattern is compiled and run only if one of its words occurs, which keeps clean text fast."""

import re

MASK = "[REDACTED]"

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D|%20)|(?<=\dm))"  # also after an escape or a colour code
_QUOTED = r"""\\?"[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^\s`]{1,500}`"""
_VALUE = rf"""(?P<secret>{_QUOTED}|(?:\\?["'](?=\w))?[^\s"'`]{{1,500}})"""  # a torn line leaves a quote open
_AFTER_NAME = r"""(?:\\?["'`]\]?|\*\*|: str(?= =))?"""  # as in JSON, a subscript, Markdown or an annotation
_NAMES = "password|passwd|pwd|pass|passphrase|secret|token|credentials?|key"
_SECRET_KEY_NAME = "(?:api|access|secret|private|account|signing|encryption).?key"
_ASSIGNED = tuple(name + sign for name in ("key", "pass") for sign in ("=", ":", " =", " :", "  ", '"', "'"))

# (words, pattern): the group `secret` is masked, else the whole match.
_SHAPES: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,60}-----|\Z)",
    ),
    (("://",), r"://[^\s/:@]{0,200}:(?!\d{1,5}[/?#,])(?P<secret>[^\s/]{1,200}|\w[^\s@]{1,200}(?<!/))@(?!sha256:)"),
    (("://",), r"://(?P<secret>[A-Za-z0-9]{32,200})@"),
    (("://",), r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=(?P<secret>[\w%+/=-]{20,})"),
    (("passw",), r"<[Pp]assword>(?P<secret>[^<\n]{1,200})</"),
    (("sshpass",), r"\bsshpass +-p *[\"']?(?P<secret>[^\s\"']+)"),
    (("bearer ", "authorization"), r"(?i:bearer|authorization: *(?:basic|token)) +(?P<secret>[\w.~+/=-]{12,})"),
    (("curl",), r"\bcurl\b[^\n|;]{0,300}? (?:-u|--user) +[\"']?[^\s:]{1,100}:(?P<secret>[^\s\"']+)"),
    (("mysql",), r"\bmysql\w{0,10} [^\n|;]{0,200}?(?<= )-p(?P<secret>\S{4,})"),
]
# These are all one long word, so only long words need be searched for them.
_TOKENS: list[tuple[tuple[str, ...], str]] = [
    (("akia", "asia"), _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), _START + r"(?:gh[pousr]_|github_pat_)\w{20,}"),
    (
        ("sk-", "xai-", "pplx-"),
        _START + r"(?:sk|xai|pplx)(?!(?:-[a-z]+|-v?\d\d?){1,12}(?![\w-]))-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}",
    ),
    (("glpat-", "gocspx-", "pypi-"), _START + r"(?:glpat-|GOCSPX-|pypi-Ag)[\w-]{16,}"),
    (("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    (("xox", "xapp-"), _START + r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}"),
    (("aiza", "ya29."), _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,})"),
    (
        ("npm_", "hf_", "gsk_", "_v1_", "shpat_", "dapi", "lin_api_", "sbp_", "dckr_pat_"),
        _START + r"(?:npm_|hf_|gsk_|do[por]_v1_|shpat_|dapi|lin_api_|sbp_|dckr_pat_)[A-Za-z0-9]{26,}",
    ),
    (("sg.", "hvs."), _START + r"(?:SG\.[\w-]{16,}\.|hvs\.)[\w-]{20,}"),
    (("chain_",), _START + r"chain_(?=[\w-]{0,60}[A-Z])(?=[\w-]{0,60}[a-z])[\w-]{40,}"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*"),
    (("hooks",), r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"),
]
_NAMED: list[tuple[tuple[str, ...], str]] = [
    (
        ("passw", "passph", "pwd", "secret", "token", "credential", "_key", *_ASSIGNED),
        rf"(?i)(?<![\w.-])(?P<name>[\w.-]{{0,60}}(?:{_NAMES}))(?P<suffix>_\w{{1,20}})?{_AFTER_NAME}"
        rf"[ \t]{{0,30}}(?P<sign>:=|=>|[:=])(?![:=])(?:\*\* )?[ \t]{{0,30}}{_VALUE}",
    ),
    (
        ("passw", "passph", "-pass ", "pwd", "secret", "token", "credential", "-key ", " key ", "_key"),
        rf"(?i)(?P<name>(?<![\w-])--[a-z-]{{0,30}}(?:{_NAMES})|\b(?:password|secret|token|api[ _]key)|_access_key)"
        rf"(?P<sign> is| was|) +{_VALUE}",
    ),
]
_WORDS = tuple({word for words, _ in _SHAPES + _NAMED for word in words})
_TOKEN_WORDS = tuple({word for words, _ in _TOKENS for word in words})


def trigger_words(text: str) -> list[str]:
    """Return the words in `text` that a secret would come with. Text that has none needs no redaction."""
    lowered = text.lower()
    distinct = set(lowered.split())  # in a long text, far less to search
    all_words = " ".join(distinct)
    long_words = " ".join([word for word in distinct if len(word) > 13])
    found = [words for words in _WORDS if words.split()[0] in all_words and words in lowered]
    return found + list(filter(long_words.__contains__, _TOKEN_WORDS))


def redact(text: str) -> str:
    present = set(trigger_words(text))
    if not present:
        return text
    for patterns, mask in ((_SHAPES + _TOKENS, _mask_shape), (_NAMED, _mask_named)):
        for words, pattern in patterns:
            if not present.isdisjoint(words):
                text = re.sub(pattern, mask, text)
    return text


def _mask_shape(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return MASK
    secret = match["secret"]
    prose = match[0].lower().startswith("bearer") and re.fullmatch(r"[A-Za-z][a-z/-]*\.?", secret)
    return match[0] if prose or _is_placeholder(secret) else _with_mask(match, secret)


def _mask_named(match: re.Match[str]) -> str:
    written = match["secret"]
    quoted = written.removeprefix("\\").startswith(('"', "'"))
    value = written.strip("\\\"'") if quoted else written.strip("`").rstrip(".,;:)]}")
    harmless = not value or _is_placeholder(value) or _is_code(match, value)
    literal = quoted or _is_password_setting(match, value)
    if not harmless and _is_secret(match["name"].lower(), match["sign"], value, literal):
        return _with_mask(match, value)
    if "=" in written:  # the value may hold an assignment of its own, as in `key=id&token=…`
        return match[0][: match.start("secret") - match.start()] + redact(written)
    return match[0]


def _is_password_setting(match: re.Match[str], value: str) -> bool:
    """Return whether a password ends its line. Prose goes on after "password: rotate"; a setting does not."""
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\r", "\n")
    return ends_line and "pass" in match["name"].lower() and match["secret"] == value and len(value) >= 6


def _is_code(match: re.Match[str], value: str) -> bool:
    """Return whether the name or the value shows that this only handles a secret, or is about another kind of token."""
    name = match["name"]
    if suffix := match.groupdict().get("suffix"):  # DB_PASSWORD_PROD is a secret; PASSWORD_FILE and TOKEN_TTL are not
        about = re.search(r"(?i)_(?:file|path|dir|name|id|url|uri|env|header|type|algorithm|prefix|version)$", suffix)
        return about is not None or not re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[^\s./_-]{8,}", value)
    if re.search(r"(?i)(?<![a-z])(?:pad|[be]os|unk|sep|cls|mask)_token$", name):
        return True
    an_attribute = "pass" not in name.lower() and re.fullmatch(r"[a-z_]+(?:\.[a-z_]+)+", value)
    return match["secret"][0] not in "\\\"'" and (value == name or bool(an_attribute))


def _is_secret(name: str, sign: str, value: str, literal: bool) -> bool:
    if sign in ("", " is", " was"):  # prose, or a flag and its value
        shortest = 6 if "pass" in name else 16
        return _looks_random(value) and len(value) >= shortest
    if name.endswith("key") and not re.search(_SECRET_KEY_NAME, name):
        return _is_secret_key(value)
    if name.endswith(("pass", "pwd")) and not re.search(r"[_.-](?:pass|pwd)$", name):
        return name in ("pass", "pwd") and _looks_random(value) and "/" not in value
    return _is_secret_value(name, sign, value, literal)


def _is_secret_key(value: str) -> bool:
    """Judge the value of a name such as `cache_key`, which mostly holds no secret."""
    is_hash_or_uuid = re.fullmatch(r"[0-9a-f]{40}|[0-9a-f-]{36}", value)
    separators = sum(map(value.count, "-._"))
    return _looks_random(value) and len(value) >= 20 and not is_hash_or_uuid and separators < 3


def _is_secret_value(name: str, sign: str, value: str, literal: bool) -> bool:
    """Judge the value of a name such as `api_key`, which mostly holds a secret."""
    if value.isdigit():
        return "pass" in name or len(value) >= 12
    if sign == ":" and not literal:  # "the token: refresh it first" is prose
        has_digit = any(map(str.isdigit, value))
        is_word = len(value) < 20 and not has_digit and re.fullmatch(r"[^\W\d_]?[a-z_/-]*", value)
        return len(value) >= 6 and not is_word
    return len(value) >= 3


def _looks_random(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and " " not in value


def _is_placeholder(value: str) -> bool:
    reference = r"\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|[<{%].*|\[REDACTED.*|[*x.…]+|[A-Za-z_.]+[(\[](?!\d{2}).*"
    code = r"(?:os|process|self|settings|config|env|secrets|args|request)\.[\w.]+"
    word = r"(?i:true|false|none|null|nil|str|string|required|optional|include|omit|same-origin|password|token|secret)"
    return re.fullmatch(f"{reference}|{code}|{word}", value) is not None


def _with_mask(match: re.Match[str], secret: str) -> str:
    start = match.start("secret") - match.start()
    return match[0][:start] + match[0][start:].replace(secret, MASK, 1)
