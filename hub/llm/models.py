"""Which model a job is given to, and how it is reached: through an agent's own command, or over HTTP."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from hub.clients.registry import CLIENTS
from hub.errors import Unavailable
from hub.home.paths import Home
from hub.home.settings import settings_or_defaults
from hub.home.text import one_line, shorten, storable
from hub.inbox.redact import redact

JOBS = ("draftRule", "classifyIssue", "findLessons")
# The providers that have an OpenAI-compatible address, with the variable that holds the key.
_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
}


class ModelFailed(Unavailable):
    """No usable answer. The caller goes on by local judgement."""

    def __init__(self, code: str, cause: str, remedy: str, said: str = "") -> None:
        said = shorten(one_line(redact(storable(said[:8000]))), 300)
        if said:
            cause += f": {said.rstrip('.')}"
        super().__init__(code, f"{cause}.", remedy)
        self.retry_after: float | None = None  # seconds, if the endpoint named them


def cut_off() -> ModelFailed:
    return ModelFailed("too_long", "The answer was cut off", "Use a model with a larger context, or less thinking.")


@dataclass(frozen=True)
class Model:
    """A job's entry in `modelOverrides`, or what `--with` makes of it."""

    job: str
    spec: str
    thinking_level: str | None = None
    base_url: str | None = None
    key_variable: str | None = None
    overridden: str | None = None  # the key whose value came from `--with`

    @property
    def name(self) -> str:
        return redact(self.spec or self.base_url or "")

    def setting(self, key: str) -> str:
        """Say where the user would change this key, for a remedy."""
        if key == self.overridden:
            return "the address after --with" if key == "baseUrl" else "the name after --with"
        return f"modelOverrides.{self.job}.{key}"


@dataclass(frozen=True)
class Question:
    instructions: str
    material: str  # the user's text as JSON, already redacted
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
    """Return the model for one of the `JOBS`, if the user has named one."""
    model = _entry(home, job)
    return model if model.spec or model.base_url else None


def _entry(home: Home, job: str) -> Model:
    settings = settings_or_defaults(home)

    def given(key: str) -> str | None:
        return (settings[f"modelOverrides.{job}.{key}"] or "").strip() or None

    return Model(job, given("model") or "", given("thinkingLevel"), given("baseUrl"), given("apiKeyEnv"))


def named_model(home: Home, job: str, spec: str) -> Model:
    """Return the model that `--with` names: a client, an endpoint's address, or a model at the usual address."""
    spec = spec.strip()
    if not spec:
        raise ModelFailed("no_model", "--with names no model", f"Give it an address, or one of {', '.join(CLIENTS)}.")
    usual = _entry(home, job)
    if _is_client(spec):
        return Model(job, spec, usual.thinking_level, overridden="model")
    if "://" not in spec:
        return replace(usual, spec=spec, overridden="model")
    # A key that was set for one address or provider does not follow to another.
    elsewhere = (usual.base_url or usual.spec) and _base(usual.base_url or "") != _base(spec)
    variable = None if elsewhere else usual.key_variable
    name = "" if _is_client(usual.spec) else usual.spec
    return Model(job, name, usual.thinking_level, spec, variable, overridden="baseUrl")


def describe(model: Model) -> str:
    """Say who gets the text, in a few words. Raises ModelFailed if nothing here can reach the model."""
    route = route_to(model)
    if isinstance(route, ClientRoute):
        return f"{model.name}, through `{route.client}`"
    return f"{model.name if model.spec else 'the model'}, at {redact(route.url)}"


def route_to(model: Model) -> ClientRoute | EndpointRoute:
    if model.base_url:
        return _endpoint(model, model.base_url, model.spec or "default")
    if _is_client(model.spec):
        return _named_client(model)
    return _route_by_provider(model)


def _named_client(model: Model) -> ClientRoute:
    """Route a `client` or a `client:model`."""
    client, _, its_model = model.spec.partition(":")
    client = client.lower()
    command = CLIENTS[client].command
    if not shutil.which(command):
        remedy = f"Install it, or change {model.setting('model')}."
        raise ModelFailed("not_installed", f"`{command}` is not on the PATH", remedy)
    return ClientRoute(client, its_model or None)


def _route_by_provider(model: Model) -> ClientRoute | EndpointRoute:
    """Route a `provider/model`, or a bare model of OpenAI's: by a key if there is one, else through a client."""
    provider, slash, model_id = model.spec.partition("/")
    if not slash:
        provider = "openai"
        model_id = model.spec
    usual_url = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    if provider == "openai" and usual_url:
        return _endpoint(model, usual_url, model_id, "OPENAI_API_KEY")
    url, variable = _PROVIDERS.get(provider, ("", ""))
    if url and (model.key_variable or os.environ.get(variable)):
        return _endpoint(model, url, model_id, variable)
    route = _client_of(provider, model_id) if slash else None
    if route:
        return route
    if usual_url:
        return _endpoint(model, usual_url, model.spec, "OPENAI_API_KEY")
    raise _out_of_reach(model, variable)


def _client_of(provider: str, model_id: str) -> ClientRoute | None:
    """Find an installed client that reaches any provider's models, or else this one's."""
    for wanted, name in (("*", f"{provider}/{model_id}"), (provider, model_id)):
        for client in CLIENTS.values():
            if client.provider == wanted and shutil.which(client.command):
                return ClientRoute(client.name, name)
    return None


def _out_of_reach(model: Model, key_variable: str) -> ModelFailed:
    ways = " or ".join(filter(None, (key_variable, model.setting("baseUrl"))))
    remedy = f"Set {ways}, or name a client: {', '.join(CLIENTS)}."
    code = "no_login" if key_variable else "unknown_model"
    return ModelFailed(code, f"Nothing here can reach {model.name}", remedy)


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _is_client(spec: str) -> bool:
    return spec.partition(":")[0].lower() in CLIENTS


def _base(url: str) -> str:
    return url.rstrip("/").removesuffix("/chat/completions")


def _endpoint(model: Model, url: str, model_id: str, usual_variable: str | None = None) -> EndpointRoute:
    url = _base(url)
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.netloc:
        remedy = f"Write {model.setting('baseUrl')} like http://127.0.0.1:8080/v1."
        raise ModelFailed("bad_address", "The model's address is not an http or https URL", remedy)
    variable = (model.key_variable or "").removeprefix("$")
    if variable:
        if not os.environ.get(variable):
            # Not repeated unless it looks like a name: people do put the key itself there.
            named = variable if re.fullmatch("[A-Z_][A-Z0-9_]*", variable) else "The variable for the key"
            remedy = f"Export it; {model.setting('apiKeyEnv')} holds a variable's name, never the key."
            raise ModelFailed("no_login", f"{named} is not set", remedy)
        return EndpointRoute(url, model_id, variable)
    # A provider's key goes to that provider, or stays on this machine.
    known = "OPENAI_API_KEY" if is_local(url) else dict(_PROVIDERS.values()).get(url)
    return EndpointRoute(url, model_id, usual_variable or known)
