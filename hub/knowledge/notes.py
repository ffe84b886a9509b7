"""Reading one note: Chain's own, reflect's, Orbit's or any Markdown file. Reading never writes."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

from hub.checks.levels import LEVELS, REMIND
from hub.errors import TooLarge
from hub.home import clock
from hub.home.projects import Project
from hub.home.text import one_line, shorten, storable
from hub.home.yaml_text import split_front_matter
from hub.knowledge.front_matter import Fields, as_number, read_fields
from hub.knowledge.learning import OWN_SOURCE, Citation, Learning
from hub.matching.scope import Scope
from hub.matching.scope_kinds import SCOPE_NAMES

MAX_NOTE_BYTES = 1024 * 1024
SCHEMA_VERSION = 1

_CONFIDENCE_WORDS = {"high": 0.9, "medium": 0.6, "med": 0.6, "low": 0.3}
_STATUS_WORDS = {"superseded": "superseded", "retired": "retired", "archived": "retired", "deprecated": "retired"}
# Front matter that says when a note applies, in the words that someone would search for.
_CUE_KEYS = (
    *("description", "symptoms", "applies_when", "problem", "root_cause", "fix", "rule", "entities", "module"),
    *("summary", "solution", "keywords", "aliases"),
)
_PROVENANCE_KEYS = ("source_tool", "source", "source_path", "session_id", "agent", "created_by", "ingested_at")
_FENCE_OR_TITLE = re.compile(r"^ {0,3}(```|~~~)|^# +(\S.*)|^(\w.*)\n={3,} *$", re.MULTILINE)


@dataclass(frozen=True)
class Note:
    """A learning, and what else its file says."""

    learning: Learning
    cue_fields: dict[str, list[str]] = field(default_factory=dict)  # the searched front matter, by key
    provenance: dict[str, str] = field(default_factory=dict)
    project_keys: tuple[str, ...] = ()
    expires: str | None = None
    faults: tuple[str, ...] = ()
    broken: bool = False  # whether a fault kept part of the file from being read

    @property
    def cues(self) -> str:
        return "\n".join(text for texts in self.cue_fields.values() for text in texts)


def read_note(path: str | os.PathLike[str], *, source: str = OWN_SOURCE, project: Project | None = None) -> Learning:
    """Read the learning in a file. Odd or broken front matter gives as much as can be read."""
    learning = load_note(os.fspath(path), source, in_project=project is not None).learning
    return replace(learning, project=project.name, project_id=project.id) if project else learning


def load_note(path: str, source: str = OWN_SOURCE, *, in_project: bool = False) -> Note:
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        if size > MAX_NOTE_BYTES:
            raise TooLarge("note_too_large", f"{path} is over the limit of 1 MiB for a note.", "Split or shorten it.")
        data = file.read()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        note = parse_note(data.decode("utf-8-sig", "replace"), path, source, in_project=in_project)
        return replace(note, faults=("it is not UTF-8; save it as UTF-8", *note.faults), broken=True)
    return parse_note(text, path, source, in_project=in_project)


def parse_note(text: str, path: str, source: str = OWN_SOURCE, *, in_project: bool = False) -> Note:
    """Parse a note. `in_project` says that its folder is a project's, which is the scope if it gives none."""
    text = storable(text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if path.endswith(".yaml"):
        return _orbit_note(text, path, source)
    return _markdown_note(text, path, source, in_project)


def _markdown_note(text: str, path: str, source: str, in_project: bool) -> Note:
    front_matter, body = split_front_matter(text)
    fields, whole, body = _fields_and_body(front_matter, body)
    is_own = source == OWN_SOURCE
    stem = storable(os.path.splitext(os.path.basename(path))[0])
    insight = fields.text("key_insight")
    title = _title(fields, body, insight) or stem
    origin = fields.mapping("provenance")
    expires = fields.time("forget_after")
    successor = fields.text("superseded_by")
    status = _status(fields, source, successor, expires)
    project = fields.text("project_id", "project") or origin.text("project")
    check, check_problems = _check(fields)
    adopted_from = fields.text("adopted_from")
    learning = Learning(
        id=fields.text("id") or stem,
        title=title,
        summary=insight or title,
        file=path,
        status=status,
        scope=_scope_word(fields, has_project=bool(project or in_project)),
        project=project,
        source=source,
        category=_category(fields),
        confidence=_confidence(fields),
        tags=fields.texts("tags", commas=True),
        body=body.strip("\n"),
        created=fields.time("created", "date", "captured_at", "created_at"),
        updated=fields.time("updated", "last_updated", "last_refreshed", "updated_at"),
        destination=fields.text("destination") if is_own else None,
        asset=fields.text("asset"),
        line_in=fields.text("line_in") if is_own else None,
        adopted_from=adopted_from,
        adopted_text=(fields.text("adopted_text") or insight) if adopted_from else None,
        adopted_paths=fields.texts("adopted_paths"),
        lesson_key=fields.text("lesson_key"),
        applies_to=_scope(fields.mapping("applies_to")),
        enforce=_enforce(fields),
        check=check,
        check_problems=check_problems,
        priority=_priority(fields),
        supersedes=next(iter(fields.texts("supersedes")), None),
        superseded_by=successor,
        evidence=_evidence(fields),
    )
    if is_own:
        _check_version(fields)
    return Note(
        learning,
        cue_fields=_cue_fields(fields, front_matter),
        provenance=_provenance(fields) | _provenance(origin),
        project_keys=fields.texts("project_keys"),
        expires=expires,
        faults=tuple(dict.fromkeys(fields.faults)),
        broken=not whole or bool(check_problems),
    )


def _fields_and_body(front_matter: str | None, body: str) -> tuple[Fields, bool, str]:
    """Return a note's fields, whether its front matter was whole, and its body."""
    # A blank first line stands for `---`, so that a fault's line number is the file's.
    if front_matter:
        fields, whole = read_fields("\n" + front_matter)
        if not whole and not re.search(r"^[\w-]+:", front_matter, re.MULTILINE):
            body = front_matter + "\n" + body  # prose between two rules, which must not vanish from the page
        return fields, whole, body
    if front_matter is None and re.match(r"\s*---[ \t]*\n\w+:", body):
        after_dashes = body.lstrip().partition("\n")[2]
        fields, _ = read_fields("\n" + after_dashes.partition("\n\n")[0])
        fields.faults[:] = ["its front matter has no closing `---` line"]
        return fields, False, body
    return Fields({}), True, body


def _title(fields: Fields, body: str, insight: str | None) -> str:
    return fields.text("title", "name") or _first_heading(body) or shorten(insight or "", 100)


def _scope_word(fields: Fields, *, has_project: bool) -> str:
    default = "project" if has_project else "universal"
    return (fields.text("scope") or default).lower()


def _check_version(fields: Fields) -> None:
    if (fields.number("schema_version") or 0) > SCHEMA_VERSION:
        fields.faults.append("a newer Chain wrote it; upgrade Chain")


def _cue_fields(fields: Fields, front_matter: str | None) -> dict[str, list[str]]:
    if fields.faults:  # a value of the wrong shape is in no field, so it is found through the front matter's own text
        return {"front_matter": [front_matter]} if front_matter else {}
    return fields.passages(*_CUE_KEYS)


def _orbit_note(text: str, path: str, source: str) -> Note:
    fields, whole = read_fields(text)
    scope = fields.mapping("scope")
    note_id = fields.text("id") or storable(os.path.basename(os.path.dirname(path)))
    summary = fields.text("summary") or note_id
    successor = fields.text("superseded_by")
    learning = Learning(
        id=note_id,
        title=summary,
        summary=summary,
        file=path,
        status=_status(fields, source, successor),
        scope="project",
        source=source,
        tags=tuple(dict.fromkeys(tag.lower() for tag in scope.texts("tags", commas=True))),
        body=fields.prose("body").strip("\n"),
        created=fields.time("created_at"),
        updated=fields.time("updated_at"),
        applies_to=_scope(scope),
        priority=_priority(fields),
        supersedes=fields.text("supersedes"),
        superseded_by=successor,
        evidence=_evidence(fields),
    )
    provenance = {"source_tool": "orbit"} | _provenance(fields)
    if old_ids := fields.texts("legacy_ids"):
        provenance["legacy_ids"] = ", ".join(old_ids)
    cue_fields = {"front_matter": [text]} if fields.faults else {}
    return Note(learning, cue_fields, provenance, faults=tuple(fields.faults), broken=not whole)


def _first_heading(body: str) -> str | None:
    open_fence = None
    for match in _FENCE_OR_TITLE.finditer(body):
        fence, hashed, underlined = match.groups()
        if open_fence:
            if fence == open_fence:
                open_fence = None
        elif fence:
            open_fence = fence
        else:
            return one_line(hashed or underlined)
    return None


def _status(fields: Fields, source: str, successor: str | None, expires: str | None = None) -> str:
    word = (fields.text("status") or "active").lower()
    if source == OWN_SOURCE and word != "active" and word not in _STATUS_WORDS:  # other tools have words of their own
        fields.faults.append(f"`status` is {word!r}; make it active, superseded or retired")
    if word in _STATUS_WORDS:
        return _STATUS_WORDS[word]
    if successor:
        return "superseded"
    return "retired" if expires and expires <= clock.iso() else "active"


def _category(fields: Fields) -> str:
    named = fields.texts("category")
    word = named[0] if named else fields.text("learning_type", "problem_type", "type")
    # compound-engineering sometimes gives the folder's whole path.
    word = one_line(word or "").lower().strip("/").removeprefix("docs/solutions/")
    return "general" if word in ("", "learning") else word


def _confidence(fields: Fields) -> float | None:
    text = fields.text("confidence_num", "confidence")
    if text is None:
        return None
    number = _CONFIDENCE_WORDS.get(text.lower()) or as_number(text)
    if number is None or not 0 <= number <= 1:
        fields.faults.append(f"`confidence` is {text!r}; make it high, medium, low or a number from 0 to 1")
        return None
    return number


def _scope(fields: Fields) -> Scope:
    return Scope(*map(fields.texts, SCOPE_NAMES))


def _enforce(fields: Fields) -> str:
    word = (fields.text("enforce") or REMIND.name).lower()
    if word in LEVELS:
        return word
    fields.faults.append(f"`enforce` is {word!r}; make it {' or '.join(LEVELS)}")
    return REMIND.name


def _check(fields: Fields) -> tuple[tuple[dict[str, Any], ...], tuple[str, ...]]:
    """Return the good clauses, and what is wrong with each of the others."""
    given = fields.records("check")
    if not given:
        return (), ()
    from hub.checks.clauses import read_clauses  # few notes have a check

    clauses, errors = read_clauses(given)
    problems = tuple(storable(f"{error.cause} {error.remedy}") for error in errors)
    fields.faults += [problem.removesuffix(".") for problem in problems]
    return tuple(clauses), problems


def _priority(fields: Fields) -> int:
    return int(max(-1e6, min(1e6, fields.number("priority") or 0)))


def read_citations(rows: list[dict[str, Any]]) -> tuple[Citation, ...]:
    """Read rows that are shaped like those of a note's `evidence`."""
    return _evidence(Fields({"evidence": rows}))


def _evidence(fields: Fields) -> tuple[Citation, ...]:
    rows = fields.values.get("evidence")
    if not rows:
        return ()
    if not isinstance(rows, list):
        rows = [rows]
    citations = []
    for row in rows:
        entry = Fields(row if isinstance(row, dict) else {"refs": row}, fields.faults)
        refs = entry.texts("refs") + entry.texts("reference")
        citations.append(Citation(entry.text("capture"), entry.text("event", "kind"), entry.time("at"), refs))
    return tuple(citation for citation in citations if citation != Citation())


def _provenance(fields: Fields) -> dict[str, str]:
    texts = {key: one_line(fields.prose(key)) for key in _PROVENANCE_KEYS if key in fields.values}
    return {key: text for key, text in texts.items() if text}
