"""The tools that an agent may call. A docstring here is what the model reads. None approves, applies or edits.

The index and the database are imported by the tools that use them, so that a capture waits for neither.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field, WithJsonSchema

from hub.checks.clauses import read_clauses
from hub.checks.levels import stops
from hub.clients.registry import CLIENTS
from hub.delivery.announcements import TELL_THE_USER, leave_announcement
from hub.delivery.callers import noted_caller
from hub.delivery.log import record
from hub.errors import HubError, Invalid, Refused
from hub.home.paths import Home
from hub.home.projects import HUB_WIDE, Place, locate
from hub.home.text import one_line, shorten, storable
from hub.inbox.capture import capture
from hub.inbox.fields import clean_list
from hub.inbox.finders import AGENT
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.language.suggested_scope import suggest_scope
from hub.pipeline.proposals.lifecycle import PENDING

if TYPE_CHECKING:
    from hub.knowledge.index import Index
    from hub.pipeline.review.views import ProposalView

Reply = dict[str, Any]
Call = Context[Any, Any]
Paths = Annotated[tuple[str, ...], Field(description="Files or globs, from the project's root")]
Folder = Annotated[str, Field(description="The project's folder, if it is not the session's")]
_CHECK_HELP = (
    "Only if a program can tell when the rule is broken: clauses that match the mistake, never the right way. "
    '{"kind":"command","commands":["npm install|add"],"unless":[]} forbids commands. '
    '{"kind":"file","paths":["gen/**"]} forbids changing files; "only":"new" or "existing" narrows it. '
    '{"kind":"content","text":["console\\\\.log"],"paths":["src/**"]} forbids added lines, by regex. '
    '{"kind":"step","paths":["**/*.proto"],"commands":["make gen"],"before":["git commit","finish"]} '
    'requires a command after such changes. Globs start at the project\'s root; "except" leaves some out.'
)
# Any value is taken, so that a faulty check cannot fail the capture.
Clauses = Annotated[Any, WithJsonSchema({"type": "array", "items": {"type": "object"}}), Field(description=_CHECK_HELP)]

_BY_MCP_NAME = {client.mcp_name: client for client in CLIENTS.values()}
_MOST_ROWS = 50
_MOST_BODY_CHARS = 8000
_WAITS = "It takes effect only once the user approves it with `chain review`."
_SAVED = f"Saved for review; it is not in force yet. {TELL_THE_USER}"


@dataclass(frozen=True)
class ToolCaller:
    client: str
    session: str | None
    place: Place

    @property
    def origin(self) -> dict[str, Any]:
        """The fields that say who made a capture."""
        return {"client": self.client, "session_id": self.session, "found_by": AGENT}


class Tools:
    def __init__(self, home: Home) -> None:
        self._home = home

    def capture(
        self,
        call: Call,
        summary: Annotated[str, Field(description="The lesson as a rule: one specific, imperative sentence")],
        said: Annotated[str, Field(description="The user's own words that state it, verbatim; empty if none do")] = "",
        details: Annotated[str, Field(description="What happened: what you did, what went wrong, what worked")] = "",
        event: Literal["correction", "failure", "success", "note"] = "correction",
        paths: Paths = (),
        commands: Annotated[tuple[str, ...], Field(description='Commands to catch, such as "npm install"')] = (),
        symbols: tuple[str, ...] = (),
        tags: tuple[str, ...] = (),
        hub_wide: Annotated[bool, Field(description="True only if the rule holds in every project")] = False,
        skill: Annotated[str, Field(description="The shared skill that it is about")] = "",
        check: Clauses = (),
        cwd: Folder = "",
    ) -> Reply:
        """Record a rule that should hold in later sessions, for the user to review. One rule a call, and no one-off
        fixes. Give paths, commands or symbols only if the rule is limited to them."""
        caller = self._caller(call, cwd)
        paths = tuple(_from_root(caller.place, path) for path in paths)
        given = {"event": event, "summary": summary, "said": said, "details": details, "skill_slug": skill}
        scope: dict[str, object] = {"paths": paths, "commands": commands, "symbols": symbols, "tags": tags}
        clauses, faults = read_clauses(check)
        if clauses:
            scope["check"] = clauses
        saved = capture(self._home, given | scope | caller.origin, None if hub_wide else caller.place)
        self._announce(caller, summary, saved["summary"])
        reply: Reply = {"id": saved["id"], "project": saved.get("repo_hint"), "message": _SAVED}
        problems = [str(fault) for fault in faults]
        if clauses and "check" not in saved:
            problems.append("`check` is too long, or holds what looks like a secret.")
        if problems:
            reply["check_problems"] = problems
            reply["message"] = f"{_SAVED} The faulty clauses of `check` were left out; do not capture the rule again."
        return reply | self._sidecar(caller, paths)

    def search(
        self,
        call: Call,
        query: Annotated[str, Field(description="A question, an error or keywords; empty lists them all")] = "",
        limit: Annotated[int, Field(ge=1, le=_MOST_ROWS)] | None = None,
        all_projects: bool = False,
        cwd: Folder = "",
    ) -> Reply:
        """Find reviewed lessons of this project, hub-wide ones and the user's other knowledge bases. Call it when an
        error surprises you, or before you choose a tool or convention."""
        from hub.knowledge.index import open_index

        place = self._caller(call, cwd).place
        ours = (None, place.project.id if place.project else None)

        def is_wanted(learning: Learning) -> bool:
            return all_projects or learning.project_id in ours

        with open_index(self._home, place=place, sidecars=False) as index:
            if query.strip():
                found = _best_hits(index, storable(query), limit or 10, is_wanted)
                return {"results": _briefs(index.rows(found))}
            found = list(filter(is_wanted, index.learnings(status="active")))
            found.sort(key=lambda learning: learning.project_id is None)
            shown = found[: limit or _MOST_ROWS]
            return {"results": _briefs(index.rows(shown)), "total": len(found)}

    def show(self, call: Call, id: str, cwd: Folder = "") -> Reply:
        """Read a learning in full, with its reasons and evidence; or a proposal (P-...)."""
        from hub.knowledge.detail import detail
        from hub.knowledge.index import open_index

        caller = self._caller(call, cwd)
        if id.strip().upper().startswith("P-"):
            return self._show_proposal(id, caller.place)
        with open_index(self._home, place=caller.place, sidecars=False) as index:
            found = detail(index, id)
            learning = found.learning
            reply = _brief(index.rows([learning])[0])
            successors = index.refs(found.superseded_by)
        if learning.status != "active":  # only what holds now may steer an agent
            return {"id": reply["id"], "status": learning.status, "superseded_by": successors}
        self._log("opened", caller, [learning.id])
        evidence = [ref for citation in found.evidence for ref in citation.refs]
        reply |= {"title": learning.title, "body": shorten(learning.body, _MOST_BODY_CHARS), "evidence": evidence}
        if found.fields:
            reply["fields"] = {key: shorten("; ".join(texts), _MOST_BODY_CHARS) for key, texts in found.fields.items()}
        return reply | self._sidecar(caller, learning.applies_to.paths, besides=learning.id)

    def recall(self, call: Call, paths: Paths = (), prompt: str = "", command: str = "", cwd: Folder = "") -> Reply:
        """Get the lessons that apply to files, a task (prompt) or a shell command, before you act."""
        from hub.delivery.recall import recall

        caller = self._caller(call, cwd)
        # No session is given: an agent that asks is answered, even with what it was told before.
        rows = recall(self._home, caller.place, prompt=prompt, paths=clean_list("paths", paths), command=command)
        size = sum(len(row["summary"].encode()) for row in rows)
        self._log("delivered", caller, [row["id"] for row in rows], size)
        return {"learnings": _briefs(rows)}

    def vote(
        self,
        call: Call,
        id: str,
        task: Annotated[str, Field(description="The issue, branch or task; by default this session")] = "",
        cwd: Folder = "",
    ) -> Reply:
        """Say that a learning helped you in this task, so that it ranks higher. One vote a task counts."""
        from hub.curation.votes import vote

        caller = self._caller(call, cwd)
        cast = vote(self._home, id, voter=caller.client, task=task, session=caller.session, place=caller.place)
        return {"id": cast.id, "task": cast.task, "counted": cast.counted}

    def learning_mark_issue(self, call: Call, issue: str, excerpt: str = "", cwd: Folder = "") -> Reply:
        """Record a mistake in plain words, with an excerpt that shows it, as a pending rule. If you can already state
        the rule, use capture."""
        from hub.pipeline.intake.note import reworded_note
        from hub.store.database import open_store

        caller = self._caller(call, cwd)
        with open_store(self._home) as store:
            fields = caller.origin | {"excerpt": excerpt}
            proposal = reworded_note(store, issue, caller.place, fields, drafter=caller.client)
        reply = _proposal(proposal)
        if proposal.status == PENDING:
            self._announce(caller, issue, proposal.summary)
            reply["message"] = _SAVED
        return reply | self._sidecar(caller, suggest_scope(issue).paths)

    def learning_draft_rule(self, call: Call, id: str, cwd: Folder = "") -> Reply:
        """Reword a pending rule, with the user's rewording model if there is one. It stays pending."""
        from hub.pipeline.intake.drafting import draft_proposal
        from hub.pipeline.review.views import get_proposal
        from hub.store.database import open_store

        caller = self._caller(call, cwd)
        with open_store(self._home) as store:
            proposal = get_proposal(store, id)
            if proposal.status != PENDING:
                cause = f"{proposal.id} is {proposal.status}: the user has decided on it."
                raise Refused("not_pending", cause, "Capture a correction if it is wrong.")
            return _proposal(draft_proposal(store, proposal.id, actor=caller.client, place=caller.place))

    def learning_list(self, call: Call, cwd: Folder = "") -> Reply:
        """List the rules that wait for the user's review in this project, oldest first."""
        from hub.pipeline.review.queue import list_proposals
        from hub.store.database import open_store

        place = self._caller(call, cwd).place
        project = place.project.id if place.project else place.name or HUB_WIDE
        with open_store(self._home) as store:
            page, total = list_proposals(store, status=PENDING, project=project, limit=_MOST_ROWS, place=place)
        oldest_first = sorted(page, key=lambda proposal: proposal.created_at)
        return {"records": [_proposal(proposal) for proposal in oldest_first], "total": total}

    def _show_proposal(self, id: str, place: Place) -> Reply:
        from hub.pipeline.review.views import get_proposal
        from hub.store.database import open_store

        with open_store(self._home) as store:
            return _proposal(get_proposal(store, id, place=place))

    def _caller(self, call: Call, cwd: str) -> ToolCaller:
        folder = os.path.expanduser(storable(cwd))
        if folder and not os.path.isdir(folder):
            raise Invalid("unknown_folder", f"There is no folder {folder!r}.", "Leave out `cwd`, or correct it.")
        greeting = call.session.client_params
        name = greeting.client_info.name if greeting else "mcp"
        meta: dict[str, Any] = dict(call.request_context.meta or {})
        session = meta.get("sessionId")
        if known := _BY_MCP_NAME.get(name):
            client = known.name
            # Only the client's own variable counts: any other was inherited from an agent that started it.
            session = session or os.environ.get(known.mcp_session_variable)
        else:
            client = shorten(one_line(storable(name)), 40) or "mcp"
        return ToolCaller(client, session if isinstance(session, str) else None, locate(self._home, folder or None))

    def _announce(self, caller: ToolCaller, given: str, rule: str) -> None:
        session = noted_caller(self._home, caller.client, given) or caller.session
        # The session is where the server was started, whichever project the rule is for.
        leave_announcement(self._home, rule, client=caller.client, session=session, place=locate(self._home))

    def _sidecar(self, caller: ToolCaller, paths: Sequence[str], besides: str | None = None) -> Reply:
        """Return the learnings about these paths that the session has not had yet."""
        if not paths:
            return {}
        from hub.delivery.recall import recall

        try:
            rows = recall(self._home, caller.place, paths=paths, session=caller.session, client=caller.client)
        except (HubError, OSError):
            return {}  # what the tool was asked to do is done, and must not be reported as failed
        return {"learnings": [_brief(row) for row in rows if row["id"] != besides]}

    def _log(self, kind: str, caller: ToolCaller, ids: list[str], size: int = 0) -> None:
        if ids:
            project = caller.place.project.id if caller.place.project else None
            record(self._home, kind, ids, session=caller.session, client=caller.client, project_id=project, bytes=size)


def _from_root(place: Place, path: str) -> str:
    """Make a path relative to the checkout: agents mostly hold absolute ones, and a scope must hold in any clone."""
    if place.checkout and os.path.isabs(path) and "\0" not in path:
        return os.path.realpath(path).removeprefix(place.checkout.root + os.sep)
    return path


def _best_hits(index: "Index", query: str, limit: int, is_wanted: Callable[[Learning], bool]) -> list[Learning]:
    from hub.knowledge.search import MAX_HITS, search

    for depth in (3 * limit, MAX_HITS):  # other projects' lessons may fill the top
        hits = search(index, query, k=depth).hits
        found = [hit.learning for hit in hits if is_wanted(hit.learning)]
        if len(found) >= limit or len(hits) < depth:
            break
    return found[:limit]


def _briefs(rows: list[Reply]) -> list[Reply]:
    return [_brief(row) for row in rows]


def _brief(row: Reply) -> Reply:
    """Return a learning's row, less what would only cost the agent context."""
    brief = {"id": row["ref"], "summary": row["summary"], "project": row["project"]}
    scope = {kind: values for kind, values in row["applies_to"].items() if values}
    if scope:
        brief["applies_to"] = scope
    if stops(row["enforce"]):
        brief["guard"] = True
    if row["status"] != "active":
        brief["status"] = row["status"]
    if row["source"] != OWN_SOURCE:
        brief["source"] = row["source"]
    return brief


def _proposal(view: "ProposalView") -> Reply:
    fields = ("id", "status", "summary", "project", "destination", "target_path", "risk_level", "blocked")
    reply = {name: getattr(view, name) for name in fields}
    if view.status == PENDING:
        reply["message"] = _WAITS
    return reply
