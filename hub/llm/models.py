"""Which model a job is given to, and how it is reached: through an agent's own command, or over HTTP."""

import os
import re
import shutil
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from hub.errors import Unavailable
from hub.home.paths import Home
from hub.home.settings import settings_or_defaults
from hub.home.text import one_line, shorten, storable
from hub.inbox.redact import redact

CLIENTS = ("claude", "codex", "gemini", "pi")
# Pi's names for the providers that have an OpenAI-compatible address, with the variable that holds the key.
_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
}
_CLIENT_OF_PROVIDER = {"anthropic": "claude", "openai-codex": "codex", "google": "gemini"}


class ModelFailed(Unavailable):
    """No usable answer. The caller goes on by local judgement."""

    def __init__(self, code: str, cause: str, remedy: str, said: str = "") -> None:
        said = shorten(one_line(redact(storable(said[:8000]))), 300)
        super().__init__(code, f"{cause}: {said.rstrip('.')}." if said else f"{cause}.", remedy)


@dataclass(frozen=True)
class Model:
    """A job's entry in `modelOverrides`."""

    job: str
    spec: str
    thinking_level: str | None = None
    base_url: str | None = None
    key_variable: str | None = None

    @property
    def name(self) -> str:
        return redact(self.spec or self.base_url or "")

    def setting(self, key: str) -> str:
        return f"modelOverrides.{self.job}.{key}"


@dataclass(frozen=True)
class Question:
    instructions: str
    material: dict[str, Any]  # the user's text, already redacted
    schema: dict[str, Any]
    seconds: float


@dataclass(frozen=True)
class ClientRoute:
    client: str
    model: str | None


@dataclass(frozen=True)
class EndpointRoute:
    url: str
    model: str
    key_variable: str | None


def configured_model(home: Home, job: str) -> Model | None:
    """The model for `draftRule` or `classifyIssue`, if the user has named one."""
    settings = settings_or_defaults(home)
    spec, level, url, variable = (
        (settings[f"modelOverrides.{job}.{key}"] or "").strip() or None
        for key in ("model", "thinkingLevel", "baseUrl", "apiKeyEnv")
    )
    return Model(job, spec or "", level, url, variable) if spec or url else None


def route_to(model: Model) -> ClientRoute | EndpointRoute:
    if model.base_url:
        return _endpoint(model, model.base_url, model.spec or "default")
    client, _, its_model = model.spec.partition(":")
    if client.lower() in CLIENTS:
        if not shutil.which(client.lower()):
            remedy = f"Install it, or change {model.setting('model')}."
            raise ModelFailed("not_installed", f"`{client.lower()}` is not on the PATH", remedy)
        return ClientRoute(client.lower(), its_model or None)
    provider, _, model_id = model.spec.partition("/") if "/" in model.spec else ("openai", "", model.spec)
    usual_url = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    if provider == "openai" and usual_url:
        return _endpoint(model, usual_url, model_id, "OPENAI_API_KEY")
    url, variable = _PROVIDERS.get(provider, ("", ""))
    if url and (model.key_variable or os.environ.get(variable)):
        return _endpoint(model, url, model_id, variable)
    if "/" in model.spec and shutil.which("pi"):
        return ClientRoute("pi", model.spec)
    if (client := _CLIENT_OF_PROVIDER.get(provider, "")) and shutil.which(client):
        return ClientRoute(client, model_id)
    if usual_url:
        return _endpoint(model, usual_url, model.spec, "OPENAI_API_KEY")
    ways = " or ".join(filter(None, (variable, model.setting("baseUrl"))))
    remedy = f"Set {ways}, or name a client: {', '.join(CLIENTS)}."
    raise ModelFailed("no_login" if variable else "unknown_model", f"Nothing here can reach {model.name}", remedy)


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _endpoint(model: Model, url: str, model_id: str, usual_variable: str | None = None) -> EndpointRoute:
    url = url.rstrip("/").removesuffix("/chat/completions")
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.netloc:
        remedy = f"Write {model.setting('baseUrl')} like http://127.0.0.1:8080/v1."
        raise ModelFailed("bad_address", "The model's address is not an http or https URL", remedy)
    if variable := (model.key_variable or "").removeprefix("$"):
        if not os.environ.get(variable):
            # Not repeated unless it looks like a name: people do put the key itself there.
            named = variable if re.fullmatch("[A-Z_][A-Z0-9_]*", variable) else "The variable for the key"
            remedy = f"Export it; {model.setting('apiKeyEnv')} holds a variable's name, never the key."
            raise ModelFailed("no_login", f"{named} is not set", remedy)
        return EndpointRoute(url, model_id, variable)
    # A provider's key goes to that provider, or stays on this machine.
    known = dict(_PROVIDERS.values()).get(url) or ("OPENAI_API_KEY" if is_local(url) else None)
    return EndpointRoute(url, model_id, usual_variable or known)
