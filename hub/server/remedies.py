"""Errors as a page shows them: it names its own field or offers a link, where a terminal would give a command."""

import re
from dataclasses import dataclass
from typing import Protocol

from hub.errors import HubError

MODEL_LABELS = {  # what Settings calls the keys of a model
    "model": "Model",
    "thinkingLevel": "Thinking level",
    "baseUrl": "Endpoint",
    "apiKeyEnv": "Variable that holds the key",
}
_MODEL_SETTING = re.compile(rf"\bmodelOverrides\.\w+\.({'|'.join(MODEL_LABELS)})\b")
_TERMINAL_WORDS = re.compile(
    r"`chain [a-z]|`GET /|/schema\b|\bRun (?:this|it) in\b|\bwith CHAIN_[A-Z]|(?<![\w-])--[a-z]{2}"
)
_QUOTED = re.compile(r"“[^”]*”")  # a person's own words, which may well name a command
_SENTENCE = re.compile(r"(?:“[^”]*”|`[^`]*`|.)+?(?:[.?](?:\s+|$)|$)", re.DOTALL)


class Problem(Protocol):
    """An error, or a diagnosis. It may also have a `code` and a `field`."""

    @property
    def cause(self) -> str: ...

    @property
    def remedy(self) -> str: ...


@dataclass(frozen=True)
class Row:
    words: str | None = None  # in place of a remedy that speaks of the terminal; None keeps its other sentences
    fields: tuple[str, ...] = ()  # the first that the form has is at fault
    link: tuple[str, str] | None = None  # its label and address


@dataclass(frozen=True)
class OnPage:
    cause: str
    remedy: str
    fields: tuple[str, ...]
    link: tuple[str, str] | None


_PROJECTS = ("Open Projects", "/settings#projects")
_MODELS = ("Open Models", "/settings#models")
_MEMORY = ("Open Memory", "/memory")
_PIPELINE = ("Open Pipeline", "/")
_KNOWLEDGE = ("Open Knowledge", "/knowledge")
_FILES = ("See the rules on file", "/pipeline/files")
_SIGN_IN = ("Sign in", "/sign-in")
_PROJECT = ("repo", "project")

_OF_A_MODEL = "bad_address bad_json model_error no_credit no_login not_installed too_long unknown_model unreachable"

ROWS = {
    **dict.fromkeys(_OF_A_MODEL.split(), Row(link=_MODELS)),
    "adopted_rule": Row("To have it elsewhere, add it there as a rule of your own.", link=_MEMORY),
    "already_a_learning": Row(fields=("summary",)),
    "already_adopted": Row("Merge this into it as evidence."),
    "already_decided": Row("Its card shows what can be done with it now."),
    "already_linked": Row("If the two are one, join them under Projects.", ("folder",)),
    "ambiguous_project": Row("Choose one of them.", _PROJECT),
    "bad_request": Row(""),
    "broken_file": Row("Mend that file, or delete it."),
    "built_in_source": Row("It goes when this machine leaves the team hub."),
    "cannot_replace": Row("Change it by hand, or keep both."),
    "checkout_gone": Row(
        "Link the folder where it lies now, then take the proposal back and approve it.", link=_PROJECTS
    ),
    "choice_needed": Row("Choose what becomes of the two."),
    "database_error": Row("No learning is lost. Try again in a moment."),
    "destination_refused": Row(fields=("destination",)),
    "details_too_long": Row(fields=("details",)),
    "edited_by_hand": Row("Leave it, or remove it anyway."),
    "edited_export": Row(
        "Move what you want to keep into the rule, then delete this file and try again.", link=_MEMORY
    ),
    "empty_summary": Row(fields=("summary",)),
    "engine_off": Row("Turn on Experimental Engine.", link=("Open Advanced", "/settings#advanced")),
    "file_error": Row("Check the free space and the permissions there, then try again."),
    "global_file_not_allowed": Row("Choose one of the global files that Settings lists.", ("global_file",)),
    "global_not_confirmed": Row("Tick the box that confirms it.", ("confirm_global",)),
    "guard_without_command": Row("Name the command under Commands, or add a check.", ("commands",)),
    "half_restored": Row("An admin has to finish the restore, on the hub's machine."),
    "hub_wide_with_project": Row(fields=("destination",)),
    "index_failed": Row("Try again. The notes themselves are not harmed."),
    "invalid_destination": Row(fields=("destination",)),
    "invalid_folder": Row(fields=("folder",)),
    "invalid_priority": Row(fields=("priority",)),
    "invalid_project_name": Row("Give its name.", (*_PROJECT, "name")),
    "invalid_role": Row(fields=("role",)),
    "invalid_source": Row(fields=("path",)),
    "invalid_source_name": Row(fields=("name",)),
    "invalid_token": Row("Ask an admin for a new one.", ("token",), _SIGN_IN),
    "invalid_token_name": Row(fields=("name",)),
    "learning_not_active": Row(
        "Activity can undo what took it out of force.", link=("Open Activity", "/pipeline/activity")
    ),
    "method_not_allowed": Row(""),
    "mid_merge": Row("Resolve the conflict in that file, and try again."),
    "model_unavailable": Row("Chain works on words alone meanwhile."),
    "no_checkout": Row("Link the project's folder.", link=_PROJECTS),
    "no_model": Row("Name one in Settings.", link=_MODELS),
    "no_project": Row("Choose a project, or the folder of a repository.", (*_PROJECT, "folder")),
    "no_scope": Row("Edit it, and give it a path or a command."),
    "no_such_rule": Row("The file may have changed.", link=_FILES),
    "no_suggestion": Row("Write one in the form."),
    "not_applied": Row("Apply or reject it first, or retire the rule on Memory."),
    "not_approved": Row("Approve it first."),
    "not_editable": Row("To change the rule itself, edit it on Memory.", link=_MEMORY),
    "not_found": Row(""),
    "nothing_changed": Row(fields=("summary",)),
    "nothing_grouped": Row("Split off one capture, under Evidence."),
    "nothing_related": Row("Choose among the rules that its card shows."),
    "other_project": Row("Keep both, or move the proposal there first."),
    "own_notes": Row(fields=("path",)),
    "partly_shared": Row("Share both with the team, or neither, and then join them."),
    "private_rule": Row("To have it elsewhere, add it there as a rule of your own.", link=_MEMORY),
    "project_not_linked": Row("Link its folder, or choose another project.", _PROJECT, _PROJECTS),
    "read_only_source": Row("Change it where it is kept, or keep both."),
    "rule_changed": Row("Take the proposal back and look at it again, or reject it."),
    "same_project": Row("Choose two different projects.", ("other",)),
    "source_name_taken": Row("Give it another name.", ("name",)),
    "still_shared": Row("Stop sharing it with the team first."),
    "summary_too_long": Row(fields=("summary",)),
    "timeout": Row("Try again, or choose a faster model or less thinking.", link=_MODELS),
    "token_name_taken": Row(fields=("name",)),
    "token_needed": Row("An admin makes you a token.", link=_SIGN_IN),
    "unknown_backup": Row("Choose one of those under Advanced."),
    "unknown_capture": Row("It may have been processed or deleted."),
    "unknown_entity": Row("", link=("Open the graph", "/knowledge/graph")),
    "unknown_finding": Row("It may have been decided in another tab."),
    "unknown_id": Row("", link=_KNOWLEDGE),
    "unknown_learning": Row("", link=_KNOWLEDGE),
    "unknown_project": Row("Link its folder first.", _PROJECT, _PROJECTS),
    "unknown_proposal": Row("", link=_PIPELINE),
    "unknown_setting": Row("Load the page again."),
    "unknown_token": Row("It may have been revoked already."),
}


def speaks_of_terminal(text: str) -> bool:
    return _TERMINAL_WORDS.search(_QUOTED.sub("", text)) is not None


def on_page(problem: Problem) -> OnPage:
    row = ROWS.get(getattr(problem, "code", ""), Row())
    cause, remedy = (problem.cause, problem.remedy) if problem.remedy else _taken_apart(problem.cause)
    if speaks_of_terminal(remedy):
        remedy = without_commands(remedy) if row.words is None else row.words
    if row.link == _MODELS:
        remedy = _MODEL_SETTING.sub(lambda found: f"“{MODEL_LABELS[found[1]]}”", remedy)
    own_field = getattr(problem, "field", None)
    if own_field and cause.startswith(f"{own_field} "):  # it is shown at that field, which has a label of its own
        cause = "This" + cause.removeprefix(own_field)
    return OnPage(cause, remedy, (own_field,) if own_field else row.fields, row.link)


def kept_error(code: str | None, message: str) -> HubError:
    """Return the error that was stored as its code and one text."""
    return HubError(code or "", message, "")


def without_commands(text: str) -> str:
    return "".join(sentence for sentence in _SENTENCE.findall(text) if not speaks_of_terminal(sentence)).strip()


def _taken_apart(message: str) -> tuple[str, str]:
    """Return the cause and the remedy of an error that was kept as one text, as a batch keeps its failures."""
    sentences = _SENTENCE.findall(message)
    for number in range(1, len(sentences)):
        if speaks_of_terminal(sentences[number]) or _MODEL_SETTING.search(sentences[number]):
            return "".join(sentences[:number]).strip(), "".join(sentences[number:])
    return message, ""
