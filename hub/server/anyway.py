"""Asking whether words that a person added to a rule's line may go."""

from typing import Any

from hub.errors import HubError
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, page

EDITED_BY_HAND = "edited_by_hand"


def ask_anyway(request: WebRequest, action: str, form: Form, problem: HubError) -> Page:
    """Return a page that shows the line, and can send the same form to `action` again with `force`."""
    context: dict[str, Any] = {"action": action, "fields": form.pairs(), "problem": problem}
    return page(request, "pipeline/anyway.html", status_code=problem.status, **context)
