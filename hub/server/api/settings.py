"""`hub-settings.json`, by dotted key."""

from dataclasses import dataclass
from typing import Any

from litestar import get, patch
from litestar.di import NamedDependency
from litestar.params import JSONBody

from hub.home.paths import Home
from hub.home.settings import KINDS, change_settings, load_settings


@dataclass(frozen=True)
class SettingValues:
    settings: dict[str, Any]
    file: str


@get("/api/settings", tags=["Settings"], sync_to_thread=True)
def get_settings(home: NamedDependency[Home]) -> SettingValues:
    """Every setting by its dotted key. A broken file answers 409, with the line."""
    return _values(home)


@patch("/api/settings", tags=["Settings"], opt={"role": "admin"}, sync_to_thread=True)
def edit_settings(home: NamedDependency[Home], data: JSONBody[dict[str, Any]]) -> SettingValues:
    """Set dotted keys, such as `{"brainPipeline.autoTriage": true}`; null resets one. The rest of the file is kept."""
    change_settings(home, data)
    return _values(home)


def _values(home: Home) -> SettingValues:
    settings = load_settings(home)
    return SettingValues({key: settings[key] for key in KINDS}, home.settings)


routes = [get_settings, edit_settings]
