"""Changing a learning from the browser: who may, and the questions that a refusal leads to."""

from collections.abc import Callable

from textual.app import App

from hub.cli.browse.dialogs import Confirm
from hub.cli.browse.library import Library
from hub.clients.registry import agent_from_environment
from hub.errors import Refused
from hub.knowledge.learning import OWN_SOURCE, Learning

# By a refusal's code: the argument that overrules it, and what that means.
_CONSENTS = {
    "edited_by_hand": ("force", "remove it anyway"),
    "global_not_confirmed": ("confirm_global", "change that file"),
    "choice_needed": ("keep_both", "keep both"),
}
# The refusal names a proposal that was never stored.
_GLOBAL = "This changes a file that agents read in every project."


class Waits(Refused):
    """An edit was stored, and is not in force until its conflict is settled."""


def require_person() -> None:
    if agent_from_environment():
        raise Refused("agent_may_not_decide", "This is an agent's shell.", "Only a person changes or mutes a rule.")


def require_own(learning: Learning, status: str) -> None:
    """Refuse before anything is typed. The functions that write check again."""
    require_person()
    if learning.source != OWN_SOURCE:
        cause = f"It belongs to the source {learning.source}, which Chain only reads."
        raise Refused("read_only_source", cause, "Change it there, or mute it here.")
    require_status(learning, status)


def require_status(learning: Learning, status: str) -> None:
    if learning.status != status:
        raise Refused("wrong_status", f"This learning is {learning.status}.", f"That key is for {status} ones.")


async def decide(app: App[None], library: Library, act: Callable[[dict[str, bool]], str]) -> str | None:
    """Run `act` with what the user has agreed to, asking as it is refused. Return None if they say no."""
    consent: dict[str, bool] = {}
    while True:
        try:
            return await library.in_lane("database", lambda: act(consent))
        except Refused as refusal:
            argument, meaning = _CONSENTS.get(refusal.code, ("", ""))
            if not argument or argument in consent:
                raise
            waits = refusal.code == "choice_needed"
            cause = _GLOBAL if argument == "confirm_global" else refusal.cause
            if await app.push_screen_wait(Confirm(cause, meaning, "decide later" if waits else "cancel")):
                consent[argument] = True
            elif waits:
                raise Waits(
                    refusal.code, "The edit waits as a proposal.", "`chain review` shows the choices."
                ) from None
            else:
                return None
