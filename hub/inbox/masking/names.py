"""How surely a name holds a secret: `DB_PASSWORD` does, `token` may, `cache_key` and `PASSWORD_FILE` do not."""

import re
from functools import lru_cache

NEVER = 0
IF_RANDOM = 1  # `key`, `session`: only a long random value is a secret
IF_MIXED = 2  # `token`: also one that looks like a password
ALWAYS = 3  # `password`, `api_key`: even a word

STEMS = (
    r"pass|pw|psk|secret|token|key|cred|auth|salt|pepper|sess|sid\b|sig|pat\b|pin\b|code\b|appid|login|hmac|cookie"
    r"|contrase|kennwort|senha|jwt|bearer|licen|mnemonic"
)
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "secret")
_PASSWORDS = (
    "pw pwd psk passe contraseña contrasena kennwort senha masterauth mnemonic storepass keypass requirepass dbpass"
    " dbpwd sshpass adminpass rootpass userpass smtppass bindpw rootpw apikey accesskey secretkey privatekey"
)
_TOKENS = "credential credentials creds auth salt pepper pass jwt bearer authkey appkey"
_KEYS = "key keys tokens secrets session sid sig signature code appid login hmac cookie license licence pat"

_SECRET_KEYS = "api access secret private priv account signing encryption master license auth app client shared service"
_NOT_SECRET = (
    "public pub publishable site idempotency cache primary foreign partition sort object s3 row recv host page next"
    " continuation pad bos eos unk sep cls mask cancellation design no existing has is use max min num error status"
    " gpg pull tls first second third last final single multi one two render shadow compiler low high band"
)
_ABOUT = (
    "file filename path dir name names id ids url uri endpoint env var header type kind algorithm alg prefix version"
    " length len size count limit ttl expiry expires timeout method field label ref arn policy hint error message"
    " pattern regex format hasher encoder encryption mode provider alias fingerprint param cookie stdin command"
)
_STAGES = "prod production staging stage dev test live local old new base value"


@lru_cache(maxsize=4096)
def strength(name: str) -> int:
    parts = [part.lower() for part in re.findall(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+", name)]
    for at in reversed(range(len(parts))):
        before = parts[at - 1] if at else ""
        if before == "key" and "public" in parts[:at]:
            return NEVER
        if found := _of_word(parts[at], before):
            return NEVER if before in _NOT_SECRET.split() else _with_ending(found, parts[at], parts[at + 1 :])
    return NEVER


def _of_word(word: str, before: str) -> int:
    if word.endswith(_PASSWORD_ENDINGS) or word in _PASSWORDS.split():
        return ALWAYS
    if word == "key" and before in _SECRET_KEYS.split():
        return ALWAYS
    if before and word == "pass":
        return ALWAYS
    if word == "pin" and before in ("", "card", "sim", "user", "admin", "token"):
        return ALWAYS
    if word.endswith("token") or word in _TOKENS.split():
        return IF_MIXED
    return IF_RANDOM if word.endswith(("sessid", "sessionid")) or word in _KEYS.split() else NEVER


def _with_ending(found: int, word: str, ending: list[str]) -> int:
    if all(part in _STAGES.split() or part.isdigit() for part in ending):
        return found
    if ending == ["id"] and word in ("session", "secret"):
        return IF_RANDOM
    if not set(ending).isdisjoint(_ABOUT.split()):
        return NEVER
    return max(IF_RANDOM, found - 1)
