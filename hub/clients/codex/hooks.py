"""Codex's hooks, which follow the common protocol."""

from hub.clients.hooks import HookEvent


class Event(HookEvent):
    can_ask = False  # it ignores a question when headless
