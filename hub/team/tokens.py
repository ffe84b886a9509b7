"""Access tokens and browser sessions. Both are long random secrets, so a plain digest is enough to store them by."""

import hashlib
import math
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Float, bindparam, case, delete, func, update
from sqlmodel import col, select

from hub.errors import HubError, Invalid, NotFound, Refused
from hub.home import layout
from hub.home.clock import iso, now, now_utc
from hub.home.files import read_bytes, replace_atomically
from hub.home.ids import new_id
from hub.home.paths import Home
from hub.home.text import folded, one_line, storable
from hub.pipeline.proposals.activity import log
from hub.store.database import Store
from hub.store.team_tables import SignIn, Token

ROLES = ("agent", "reviewer", "admin")
SESSION_DAYS = 14
_USE_NOTED_EVERY = timedelta(minutes=5)
LOST_CAUSE = "This hub had tokens and its database has none, so it lets nobody in."
LOST_REMEDY = (
    "On the hub's machine, check CHAIN_DATABASE_URL or restore a backup; or run `chain token create NAME --role admin`,"
    " or `chain token clear` to do without tokens."
)

# The mark outlives the database. It says `cleared` once the owner has done away with tokens; anything else closes.
_NEEDED = b"Every request to this hub needs a token. `chain token clear` ends that.\n"
_CLEARED = b"cleared\n"
_SEEN_CLOSED: set[str] = set()  # homes, for a running hub that loses the mark as well

# Every request runs one of these, so they are built once.
_ANY = select(Token.id).limit(1)
_LIVE = select(Token.id, Token.name, Token.role, Token.used_at).where(col(Token.revoked_at).is_(None))
_BY_SECRET = _LIVE.where(Token.digest == bindparam("digest"))
_BY_SESSION = _LIVE.join(SignIn).where(SignIn.digest == bindparam("digest"), col(SignIn.expires_at) > bindparam("now"))
_UPDATE = update(Token).where(col(Token.id) == bindparam("token"))


def _at_least(value: Any, floor: Any) -> Any:
    return case((value > floor, value), else_=floor)


_LIMIT = bindparam("limit", type_=Float)
_NOW = bindparam("now", type_=Float)
# Racing requests and replicas' clocks differ a little. A time far ahead is a clock that was wrong, and is dropped.
_LATEST = case((col(Token.spent_at).between(_NOW, _NOW + 5), col(Token.spent_at)), else_=_NOW)
_HELD = case((col(Token.spent) > _LIMIT, _LIMIT), else_=col(Token.spent))  # the limit may have been lowered
_SPENT = _at_least(_HELD - func.abs(_LATEST - col(Token.spent_at)) * _LIMIT / 60, 0)
_LEFT = select(_LIMIT - _SPENT).where(Token.id == bindparam("token"))
_SPEND = _UPDATE.where(_SPENT + bindparam("wanted") <= _LIMIT).values(
    spent=_SPENT + bindparam("wanted"), spent_at=_LATEST
)


@dataclass(frozen=True)
class TokenRow:
    id: str
    name: str
    role: str
    created_at: str
    used_at: str | None
    revoked_at: str | None


@dataclass(frozen=True)
class NewToken(TokenRow):
    token: str  # shown this once


@dataclass(frozen=True)
class Holder:
    token_id: str
    name: str
    role: str


class RateLimited(HubError):
    status = 429

    def __init__(self, per_minute: int, seconds: int) -> None:
        cause = f"A token may send {per_minute:,} captures a minute (team.capturesPerMinute)."
        super().__init__("rate_limited", cause, f"Try again in {seconds} s.")
        self.headers = {"retry-after": str(seconds)}


def create_token(store: Store, name: str, role: str, *, actor: str) -> NewToken:
    name = one_line(name)
    role = role.strip().lower()
    if role not in ROLES:
        raise Invalid("invalid_role", f"There is no role {role!r}.", f"Use {', '.join(ROLES)}.")
    if not 0 < len(name) <= 80 or not name.isprintable() or folded(name) == "schedule":
        cause = "A token's name has 1 to 80 printable characters, and is not `schedule`."
        raise Invalid("invalid_token_name", cause, "Name the person or the job: Activity shows it.")
    secret = f"chain_{secrets.token_urlsafe(32)}"
    token = Token(id=new_id("T"), name=name, role=role, digest=_digest(secret))
    with store.lock(layout.TOKENS_LOCK), store.writing() as session:
        if any(folded(other.name) == folded(name) for other in session.connection().execute(_LIVE)):
            raise Refused("token_name_taken", f"{name} has a token already.", "Revoke it, or choose another name.")
        _set_mark(store.home, _NEEDED)
        session.add(token)
        log(session, "token", actor, f"Created a token for {name} ({role}).")
    return NewToken(**vars(_row(token)), token=secret)


def list_tokens(store: Store) -> list[TokenRow]:
    """Return every token, those in use first."""
    with store.reading() as session:
        tokens = session.exec(select(Token)).all()
    rows = map(_row, tokens)
    return sorted(rows, key=lambda row: (row.revoked_at is not None, folded(row.name), row.created_at))


def revoke_token(store: Store, name_or_id: str, *, actor: str) -> TokenRow:
    """Revoke a token and the browser sessions that began with it, at once and on every replica."""
    wanted = folded(storable(name_or_id))
    with store.lock(layout.TOKENS_LOCK), store.writing() as session:
        live = session.exec(select(Token).where(col(Token.revoked_at).is_(None))).all()
        by_id = [token for token in live if folded(token.id) == wanted]
        found = by_id or [token for token in live if folded(token.name) == wanted]
        if not found:
            raise NotFound("unknown_token", "No token in use has that name or id.", "`chain token list` shows them.")
        token = found[0]
        token.revoked_at = now_utc()
        session.execute(delete(SignIn).where(col(SignIn.token_id) == token.id))
        log(session, "token", actor, f"Revoked the token of {token.name}.")
    return _row(token)


def clear_tokens(store: Store, *, actor: str) -> int:
    """Delete every token, so that the hub again asks for none on loopback."""
    with store.lock(layout.TOKENS_LOCK):
        with store.writing() as session:
            session.execute(delete(SignIn))
            if cleared := session.exec(delete(Token)).rowcount:
                log(session, "token", actor, "Removed every token.")
        _set_mark(store.home, _CLEARED)
    return cleared


def has_tokens(store: Store) -> bool:
    return store.first_row(_ANY) is not None


def asks_for_tokens(store: Store) -> bool:
    """Return whether every request needs a token: from the first one until they are cleared, even if they are lost."""
    if has_tokens(store):
        _keep_mark(store)
    else:
        mark = _mark(store.home)
        if mark == _CLEARED or (mark is None and store.home.root not in _SEEN_CLOSED):
            return False
    _SEEN_CLOSED.add(store.home.root)
    return True


def has_lost_tokens(store: Store) -> bool:
    return asks_for_tokens(store) and not has_tokens(store)


def keep_closed(old: Home, new: Home) -> None:
    """Have a home that takes another's place ask for tokens if that one did."""
    if _mark(old) not in (None, _CLEARED):
        _set_mark(new, _NEEDED)


def _keep_mark(store: Store) -> None:
    """Mark a home whose tokens came with its database, as after an upgrade."""
    if _mark(store.home) in (None, _CLEARED):
        with suppress(OSError), store.lock(layout.TOKENS_LOCK):  # a full disk must not keep the hub from answering
            if has_tokens(store):
                _set_mark(store.home, _NEEDED)


def _mark(home: Home) -> bytes | None:
    try:
        return read_bytes(layout.TOKENS_MARK.path(home))
    except OSError:
        return _NEEDED


def _set_mark(home: Home, content: bytes) -> None:
    replace_atomically(layout.TOKENS_MARK.path(home), content)


def holder_of(store: Store, secret: str, *, is_session: bool = False) -> Holder | None:
    moment = now_utc()
    query = _BY_SESSION if is_session else _BY_SECRET
    row = store.first_row(query, digest=_digest(secret), now=moment)
    if row is None:
        return None
    _SEEN_CLOSED.add(store.home.root)
    if row.used_at is None or moment - row.used_at > _USE_NOTED_EVERY:
        store.jot(_UPDATE, token=row.id, used_at=moment)
    return Holder(row.id, row.name, row.role)


def start_session(store: Store, holder: Holder) -> str:
    """Start a browser session and return its cookie's value, so that the token never stays in the browser."""
    secret = secrets.token_urlsafe(32)
    expires_at = now_utc() + timedelta(days=SESSION_DAYS)
    with store.writing() as session:
        session.execute(delete(SignIn).where(col(SignIn.expires_at) < now_utc()))
        session.add(SignIn(digest=_digest(secret), token_id=holder.token_id, expires_at=expires_at))
    return secret


def end_session(store: Store, secret: str) -> None:
    with store.writing() as session:
        session.execute(delete(SignIn).where(col(SignIn.digest) == _digest(secret)))


def csrf_token(session_secret: str) -> str:
    """Derive a form's token from the session's cookie, in a way that does not give the cookie away."""
    return _digest(f"csrf {session_secret}")


def allow_captures(store: Store, token_id: str, wanted: int, per_minute: int) -> tuple[int, int]:
    """Return how many captures may be taken now, and the seconds until the rest may follow. Raise if none may.

    The allowance holds a minute's worth and refills evenly. It is in the database, so replicas share it.
    """
    values = {"token": token_id, "limit": per_minute, "now": now()}
    if not per_minute or not wanted or store.jot(_SPEND, wanted=wanted, **values):
        return wanted, 0
    (left,) = store.first_row(_LEFT, **values) or (0,)
    taken = min(int(left), wanted)
    if taken and not store.jot(_SPEND, wanted=taken, **values):  # another request was quicker
        taken = left = 0
    next_batch = min(wanted - taken, per_minute)
    lacking = next_batch - (left - taken)
    seconds = max(1, math.ceil(lacking * 60 / per_minute))
    if not taken:
        raise RateLimited(per_minute, seconds)
    return taken, seconds


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _row(token: Token) -> TokenRow:
    used_at = iso(token.used_at) if token.used_at else None
    revoked_at = iso(token.revoked_at) if token.revoked_at else None
    return TokenRow(token.id, token.name, token.role, iso(token.created_at), used_at, revoked_at)
