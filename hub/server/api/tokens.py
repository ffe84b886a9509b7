"""Access tokens."""

from dataclasses import dataclass

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from hub.errors import Refused
from hub.server.bodies import Count
from hub.store.database import Store
from hub.team import tokens

_ADMIN = {"role": "admin"}


@dataclass(frozen=True)
class TokenList:
    tokens: list[tokens.TokenRow]
    total: int


@dataclass(frozen=True)
class TokenRequest:
    name: str
    role: str


def issue(store: Store, name: str, role: str, actor: str) -> tokens.NewToken:
    if not tokens.has_tokens(store):  # it would shut out the very page that asked for it
        remedy = "Run `chain token create NAME --role admin` on the hub's machine."
        raise Refused("first_token", "The first token cannot be made over HTTP.", remedy)
    return tokens.create_token(store, name, role, actor=actor)


@get("/api/tokens", tags=["Team"], opt=_ADMIN, sync_to_thread=True)
def list_tokens(store: NamedDependency[Store], limit: Count = 200, offset: Count = 0) -> TokenList:
    """Every token's name, role and last use, those in use first. The tokens themselves are not kept."""
    rows = tokens.list_tokens(store)
    return TokenList(rows[offset : offset + limit], len(rows))


@post("/api/tokens", tags=["Team"], opt=_ADMIN, sync_to_thread=True)
def create_token(
    store: NamedDependency[Store], actor: NamedDependency[str], data: JSONBody[TokenRequest]
) -> tokens.NewToken:
    """Make a token for an `agent`, a `reviewer` or an `admin`. This reply is the only time that it is shown."""
    return issue(store, data.name, data.role, actor)


@delete("/api/tokens/{token_id:str}", tags=["Team"], opt=_ADMIN, status_code=200, sync_to_thread=True)
def revoke_token(
    store: NamedDependency[Store], actor: NamedDependency[str], token_id: FromPath[str]
) -> tokens.TokenRow:
    """Revoke a token by its id or name, with the browser sessions that began with it."""
    return tokens.revoke_token(store, token_id, actor=actor)


routes = [list_tokens, create_token, revoke_token]
