"""Codex's hooks, which follow the common protocol. They do not tell whether a command passed."""

from __future__ import annotations

from hub.clients.hooks import HookEvent, Payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_OTHER_TOOLS = """
    clock__curr_time list_mcp_resource_templates list_mcp_resources read_mcp_resource request_user_input update_plan
    view_image web_search write_stdin
"""
# A hook may get these with the name of their group in front.
_AGENT_TOOLS = ("close_agent", "list_agents", "send_input", "send_message", "spawn_agent", "wait_agent")


class Event(HookEvent):
    other_tools = (*_OTHER_TOOLS.split(), *_AGENT_TOOLS, *(f"collaboration{name}" for name in _AGENT_TOOLS))
    can_ask = False  # it ignores a question when headless

    def batch(self) -> str:
        from hub.clients.tail import wait_for_id

        return wait_for_id(self.transcript, _first_of_last_calls)


def _first_of_last_calls(records: Iterable[Payload]) -> str:
    """Return the id of the first in the rollout's last row of calls, unless they have all been answered."""
    calls: list[str] = []
    answered = set()
    for record in records:
        item = record.get("payload")
        if not isinstance(item, dict):
            continue
        if item.get("type") in _CALLS:
            calls.append(str(item.get("call_id")))
        elif item.get("type") in _OUTPUTS:
            if calls:
                break
            answered.add(str(item.get("call_id")))
    return "" if answered.issuperset(calls) else calls[-1]
