"""What a value looks like: a placeholder, code, words, a password or a random key."""

import re

Span = tuple[int, int]

_COMMON = """
    true false none null nil undefined yes off auto default empty blank unset str string text bytes bool boolean int
    number object any varchar required optional include omit same-origin inherit read write enabled disabled hidden
    password passwd pass pwd passphrase token secret key apikey credentials value name user username input field data
    hash hashed digest encrypted encoded plain plaintext redacted masked changeme todo example placeholder missing
    invalid expired incorrect wrong unknown never always await new this self that the and for with from when then
    flag option argument prompt instead only must should will was are not here there because unless without which
    bcrypt scrypt argon test same see ask
"""
COMMON_WORDS = frozenset(_COMMON.split())

_REFERENCE = (
    r"\$[{(].*|\$(?:env:\w+|[A-Z_][A-Z_\d]*|[A-Za-z_]+|\d)(?![\w!#%^&*]).*|%\w+%|%[sdvr(].*"  # variables
    r"|[<{].*|#\{.*|.*(?:\$\{|\{\{|\{\w+\}).*|@\w+(?:@|\.\w+\(.*)|__\w+__"  # templates
    r"|\[REDACTED.*|\[[\w -]+\]|\*+[^\W\d]+\*+|\W+"  # masks and markup
    r"|[:@&*!?][A-Za-z_]*|\*\w+\+\+|--?[a-z][a-z\d-]*"  # parameters, pointers and flags
    r"|(?:[a-z][\w+]*://|arn:|env:|file:|vault:|ENC[\[(]).*"  # stores
    r"|(?:~|\.\.?|/[a-z.]{2,12}|/Users|[A-Z]:)[/\\].*"  # paths
    r"|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|pfx|jks|crt|gpg|py|[jt]s)"
    r"|[\^~>=v]*\d+\.\d+[\w.*+-]*"  # versions
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?"  # dates
    r"|[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+"  # rules of validation
)
_TO_FILL_IN = r"(?i)^your|[\W_]your|[\W_]here$|x{4}|\*{3}|\.{3}|…|^(?:change|replace)[_ -]?(?:me|this|with)\b|^<"
_TERM = (
    r"(?i)(?:sha|base|utf|u?int|float|aes|rsa|[her]s|md|pkcs|argon|pbkdf|oauth|http|tls|ipv|crc)-?\d{1,3}(?!\d)"
    r"|b64|ed25519|x25519|x509|mb4|\b(?:s3|ec2|k8s|2fa|1password|auth0)|(?<![a-z\d])v\d\b"
    r"|^\d+-?(?:bits?|bytes?|char\w*|digits?|days?|hours?|min\w*|[smhd])\b"
)
_TELLING = ("pass", "pwd", "secret", "token", "key", "cred", "auth")


def is_placeholder(value: str) -> bool:
    """Return whether it only stands for a secret, or says where one is."""
    if value.lower().rstrip("?!") in COMMON_WORDS or re.fullmatch(_REFERENCE, value):
        return True
    return re.search(_TO_FILL_IN, value) is not None and not is_random(value)


def is_code(value: str) -> bool:
    """Return whether an unquoted value is a call, a subscript, a generic type or an attribute."""
    parts = re.split(r"[.:]", value.partition("(")[0])
    if any(not part.isalpha() and is_random(part) for part in parts) or re.fullmatch(r"[A-Z][a-z]+\(\d{4}", value):
        return False
    called = r"[(\[!&*]*[A-Za-z_][\w.:?>-]*[(\[<{](?!\d\d[a-zA-Z!]).*"
    attribute = r"[(\[!&*]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?"
    return re.fullmatch(f"{called}|{attribute}", value) is not None


def speaks_of_secrets(value: str) -> bool:
    """Return whether it is a name or a message such as `new_password2`, which is about a secret and is none."""
    return any(map(value.lower().__contains__, _TELLING)) and re.fullmatch(r"[^\d@#%^]+\d?", value) is not None


def is_mixed(value: str) -> bool:
    """Return whether it mixes letters with digits or signs as passwords do, and terms such as `sha256` do not."""
    if is_random(value):
        return True
    if len(value) < 6 or value.isalpha() or " " in value or speaks_of_secrets(value):
        return False
    rest = re.sub(_TERM, "", value)
    return re.search(r"[^\W\d_]", rest) is not None and re.search(r"\d|[!@#$%^&*+]\w|\w[!#$%^]$", rest) is not None


def is_random(value: str) -> bool:
    """Return whether it is long and made by a machine: little of it reads as words, or as dates and counts."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~:%|-]+", value, re.ASCII) or value.isdigit():
        return False
    if "xxxxxx" in value.lower():
        return False
    if re.fullmatch(r"[\da-fA-F-]+", value):
        return re.search(r"\d", value) is not None and re.search("[a-fA-F]", value) is not None
    if value.islower() or value.isupper():
        runs = re.findall(r"[A-Za-z\d]{12,}", value)
        return any(len(re.findall(r"\d+", run)) > 1 or re.search(r"(?i)[^aeiouy\d]{6}", run) for run in runs)
    return not _reads_as_words(value)


def is_strong(word: str) -> bool:
    """Return whether it looks so much like a password that the mere mention of one nearby is enough."""
    if word.isalpha() or word.islower():
        return False
    rest = re.sub(_TERM, "", word)
    if not all(re.search(kind, rest) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    has_sign = re.search(r"\w[!#$^&]|\w@\w+$", rest) is not None
    is_jumbled = rest.isalnum() and len(rest) > 9 and len(re.findall("[A-Z]+", rest)) > 1 and not _reads_as_words(rest)
    return has_sign or is_jumbled


def _reads_as_words(value: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|\d{4,}|[_./-]", value)
    readable = [word for word in words if not word.isalpha() or _is_sayable(word)]
    return sum(map(len, readable)) >= len(value) * 0.55


def _is_sayable(word: str) -> bool:
    return re.search("(?i)[aeiouy]", word) is not None and not re.search(
        "(?i)[^aeiouy]{5}|q[^ul]|[jqx][^aeiouptc]", word
    )
