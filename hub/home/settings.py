"""`hub-settings.json`, read afresh at each use so that a change needs no restart."""

from __future__ import annotations

import os

from hub.errors import HubError, Invalid, Refused
from hub.home import layout
from hub.home.files import read_json, write_json
from hub.home.light import json, re
from hub.home.paths import Home, bundled
from hub.home.text import name_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

THINKING_LEVELS = ("minimal", "low", "medium", "high", "xhigh")
_ADDRESS = r"https?://[a-z0-9][a-z0-9._-]*(?::[0-9]{1,5})?/?"
_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_MODEL_KEYS = {"model": "text", "thinkingLevel": "thinking level", "baseUrl": "text", "apiKeyEnv": "variable"}
_NO_TEXT = "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]"  # controls other than spaces, and undecoded bytes
WITHHELD = "(not shown)"  # is read in place of a key that the file has where a variable's name belongs

KINDS = {
    "advanced.experimentalEngine": "switch",
    "brainPipeline.autoTriage": "switch",
    "brainPipeline.reflectEveryMinutes": "number",
    "brainPipeline.scanTranscripts": "switch",
    "capture.askAgents": "switch",
    "globalFiles": "list",
    "maxExcerptChars": "count",
    "prompt": "text",
    **{
        f"modelOverrides.{job}.{key}": kind
        for job in ("draftRule", "classifyIssue", "findLessons")
        for key, kind in _MODEL_KEYS.items()
    },
    "delivery.maxPerCall": "count",
    "delivery.maxPerSession": "count",
    "delivery.sessionStartBytes": "count",
    "audit.instructionFileBytes": "count",
    "team.publicUrl": "address",
    "team.capturesPerMinute": "count",
}

_WANTED = {
    "switch": "true or false",
    "number": "a number from 0 to 1,000,000",
    "count": "a whole number from 0 to 1,000,000",
    "list": 'a list of paths, such as ["~/notes/AGENTS.md"]',
    "text": "text with no control characters",
    "variable": "the name of an environment variable, such as OPENAI_API_KEY",
    "address": "an address with no path, such as https://chain.example.com",
    "thinking level": f"one of {', '.join(THINKING_LEVELS)}",
}


class Settings:
    """The user's values over the defaults, by dotted key: `settings["delivery.maxPerCall"]`. Unset is None."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def __getitem__(self, key: str) -> Any:
        value: Any = self.values
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value


def load_settings(home: Home) -> Settings:
    settings = Settings(_merged(_defaults(), _own_values(home)))
    for key in KINDS:
        try:
            if settings[key] is not None:
                _put(settings.values, key, _as_stored(key, settings[key]))
        except Invalid as error:
            raise Refused("broken_file", f"In {home.settings}: {error.cause}", error.remedy) from None
    return settings


def settings_or_defaults(home: Home) -> Settings:
    """Return the settings, or the defaults if the file is broken, since captures and hooks must go on.

    Those defaults allow no global file.
    """
    try:
        return load_settings(home)
    except (HubError, OSError):
        return Settings(_defaults() | {"globalFiles": []})


def change_settings(home: Home, changes: dict[str, Any]) -> Settings:
    """Set dotted keys, from typed values or their text; None resets one. All else in the file is kept."""
    checked = {key: _checked(known_key(key), value) for key, value in changes.items()}
    with layout.SETTINGS_LOCK.lock(home):
        values = _own_values(home)
        for key, value in checked.items():
            _put(values, key, value)
        write_json(home.settings, values)
    return settings_or_defaults(home)


def misplaced_keys(settings: Settings) -> list[str]:
    """Return the settings that should name a variable, and may hold the key itself."""
    return [key for key, kind in KINDS.items() if kind == "variable" and settings[key] == WITHHELD]


def known_key(key: str) -> str:
    if key in KINDS:
        return key
    import difflib

    near = difflib.get_close_matches(key, KINDS, n=1, cutoff=0.4)
    remedy = f"Did you mean {near[0]}?" if near else "`chain config get` lists them."
    raise Invalid("unknown_setting", f"There is no setting {key!r}.", remedy)


def misspelt_keys(home: Home) -> dict[str, str]:
    """Return the keys in the file that do nothing and look like a setting, each with that setting."""
    import difflib

    by_spelling = {name_key(key): key for key in KINDS}
    last_parts = [key.rpartition(".")[2] for key in KINDS]
    for key, last in zip(KINDS, last_parts, strict=True):
        if last_parts.count(last) == 1:
            by_spelling[name_key(last)] = key  # typed outside its group
    meant = {}
    for key in _leaves(_own_values(home)):
        near = difflib.get_close_matches(name_key(key), by_spelling, n=1, cutoff=0.88)
        if near and key not in KINDS:
            meant[key] = by_spelling[near[0]]
    return meant


def _leaves(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the values by dotted key. No setting lies deeper than three levels."""
    leaves = {}
    for name, value in values.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            leaves.update(_leaves(value, f"{prefix}{name}."))
        elif value is not None:
            leaves[prefix + name] = value
    return leaves


def _own_values(home: Home) -> dict[str, Any]:
    """Read the file. A key typed with dots, as the manual spells it, counts before the nested one that Chain wrote."""
    values: dict[str, Any] = read_json(home.settings, {})
    _check_groups(home, values)
    for key, value in _take_dotted(values).items():
        _put(values, key, value)
    return values


def _check_groups(home: Home, values: dict[str, Any]) -> None:
    """Refuse a plain value where a group of settings belongs, since writing one of them would replace it."""
    for key in _leaves(values):
        if members := _members(key):
            example = members[0].removeprefix(f"{key}.")
            remedy = f'Mend the file: it takes named settings, such as {{"{example}": …}}.'
            raise Refused("broken_file", f"In {home.settings}: {key} must be an object.", remedy)


def _members(group: str) -> list[str]:
    return [key for key in KINDS if key.startswith(f"{group}.")]


def _take_dotted(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Remove the settings whose names have a dot in them, and return them by their whole keys."""
    taken = {}
    for name, value in list(values.items()):
        key = prefix + name
        is_group = isinstance(value, dict) and _members(key)
        if "." in name and (is_group or key in KINDS):
            taken.update(_leaves({name: values.pop(name)}, prefix))
        elif is_group:
            taken.update(_take_dotted(value, f"{key}."))
    return taken


def _defaults() -> dict[str, Any]:
    return dict(read_json(bundled(layout.SETTINGS.relative())))


def _merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in own.items():
        if isinstance(defaults.get(key), dict):
            merged[key] = _merged(defaults[key], value or {})
        elif value is not None:
            merged[key] = value
    return merged


def _put(values: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for part in parents:
        if not isinstance(values.get(part), dict):
            if value is None:
                return
            values[part] = {}
        values = values[part]
    if value is None:
        values.pop(last, None)
    else:
        values[last] = value


def _as_stored(key: str, given: Any) -> Any:
    """Check a value of the file. A key that was stored there must not turn every other setting off, nor be shown."""
    try:
        return _checked(key, given)
    except Invalid:
        if KINDS[key] == "variable":
            return WITHHELD
        raise


def _checked(key: str, given: Any) -> Any:
    kind = KINDS[key]
    value = _from_text(kind, given) if isinstance(given, str) else given
    if value is None or _fits(kind, value):
        return value
    cause = f"{key} takes a variable's name, never the key." if kind == "variable" else f"{key} cannot be {given!r}."
    raise Invalid("invalid_setting", cause, f"Make it {_WANTED[kind]}.", field=key)


def _fits(kind: str, value: Any) -> bool:
    match kind, value:
        case "switch", bool():
            return True
        case ("number", int() | float()) | ("count", int()):
            return not isinstance(value, bool) and 0 <= value <= 1_000_000
        case "list", list():
            return all(isinstance(item, str) and _is_text(item) and len(item.splitlines()) < 2 for item in value)
        case "text", str():
            return _is_text(value)
        case "variable", str():
            return _names_a_variable(value)
        case "address", str():
            return re.fullmatch(_ADDRESS, value) is not None
    return kind == "thinking level" and value in THINKING_LEVELS


def _is_text(text: str) -> bool:
    return "".join(text.split()).isprintable() or re.search(_NO_TEXT, text) is None  # the first needs no `re`


def _names_a_variable(text: str) -> bool:
    name = text.removeprefix("$")
    if not (name.isascii() and name.isidentifier()):
        return False
    return name in os.environ or not any(map(_is_key_like, name.split("_")))


def _is_key_like(word: str) -> bool:
    """Many keys are valid names, but no word of a name is so long."""
    return len(word) >= (30 if word.isalpha() else 16)


def _from_text(kind: str, text: str) -> Any:
    word = text.strip().lower()
    if kind == "text":
        return text if word else None
    if kind == "variable":
        return text.strip() or None
    if kind in ("thinking level", "address"):
        return word or None
    if kind == "switch":
        return _SWITCH_WORDS.get(word, text)
    if kind == "list" and not word.startswith("["):
        return [item.strip() for item in text.replace("\n", ",").split(",") if item.strip()]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
