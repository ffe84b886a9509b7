"""The shape of a capture. Modules on the path of `chain capture` import it for type checking only."""

from typing import Any, Required, TypedDict


class Capture(TypedDict, total=False):
    id: Required[str]
    ts: str
    event: Required[str]
    skill_slug: Required[str]  # empty if the capture names no asset
    summary: Required[str]
    repo_hint: str
    project_key: str
    unplaced: bool  # its project is a guess, since the folder of its session has gone or changed; it is never shared
    session_id: str
    target: str  # skill, workflow, agent or rule
    details: str
    excerpt: str  # from a transcript; stays in the home
    paths: list[str]
    commands: list[str]
    symbols: list[str]
    tags: list[str]
    evidence: list[str]
    destination: str  # where its author would like it to go; never `global`
    client: str
    actor: str
    said: str  # the user's own words, when the summary is someone else's wording; stays in the home
    found_by: str  # `agent`, `scan` or `model`; absent if a person captured it
    model: str  # the one that found it in a transcript
    reach: str  # as that model suggests: `paths`, `project` or `everywhere`
    suggested_paths: list[str]
    check: list[dict[str, Any]]  # canonical clauses; only a suggestion, which is tested before it is shown
    no_check: str  # why the model that found it suggests none
    same_as: str  # the capture, proposal, learning or hand-written line that says the same
    turn: str  # the human turn that it was scanned from
    rewords: str  # the capture that quoted the same lesson of that turn, before a model read it
    conflicts_with: list[str]
    compared: bool  # the model was shown every rule that the project had
    story: bool  # the summary tells what went wrong, and still has to be worded as a rule
    restored: bool  # a person took it back from a cleanup, so it is not offered as noise again
