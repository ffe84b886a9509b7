"""Whether the hub is up."""

from dataclasses import dataclass

from litestar import get

from hub import __version__


@dataclass(frozen=True)
class Health:
    ok: bool
    version: str


@get("/api/health", tags=["Hub"], opt={"role": "public"})
async def health() -> Health:
    """Say that the hub is up, and its version. Never needs a token."""
    return Health(ok=True, version=__version__)


routes = [health]
