"""Muting a learning, which its record counts."""

from hub.delivery.log import record
from hub.delivery.mutes import mute, muted
from hub.delivery.table import rule_key
from hub.home.paths import Home
from hub.knowledge.learning import Learning


def mute_learning(home: Home, learning: Learning, seconds: float) -> float:
    """Mute it on this machine, and return when that ends. Zero seconds lift a mute."""
    if seconds and muted_until(home, learning) is None:  # making a mute longer is no second one
        record(home, "muted", [learning.id], project_id=learning.project_id)
    return mute(home, rule_key(learning), seconds)


def muted_until(home: Home, learning: Learning) -> float | None:
    return muted(home).get(rule_key(learning))
