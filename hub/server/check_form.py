"""The form that edits a check: what was typed into it, and the page that shows it again."""

from dataclasses import dataclass, field
from typing import Any

from hub.checks.check import COMMAND
from hub.checks.clauses import MOST_CLAUSES, parse_clauses, read_clauses
from hub.checks.fields import KINDS
from hub.checks.trying import Answer, Example, try_check
from hub.errors import HubError, Invalid
from hub.pipeline.review.changes import Changes
from hub.pipeline.review.check_words import Proof, edited_check, shown_check
from hub.server.forms import Form
from hub.server.rendering import Page, WebRequest, page


@dataclass(frozen=True)
class Subject:
    """The proposal or learning whose check it is."""

    id: str
    rule: str
    section: str
    address: str  # of its own page
    action: str  # of the form
    root: str | None = None
    global_file: str | None = None  # if saving needs a confirmation
    can_suggest: bool = False


@dataclass
class CheckForm:
    subject: Subject
    clauses: list[dict[str, Any]]  # as typed, so they may be invalid
    level: str
    digest: str | None = None
    proof: Proof | None = None
    example: Example = field(default_factory=Example)
    confirmed: bool = False

    @classmethod
    def read(cls, subject: Subject, form: Form) -> "CheckForm":
        kinds = form.all("kind")[: MOST_CLAUSES + 1]  # one too many is enough for the error
        clauses = [_typed_clause(form, number, kind) for number, kind in enumerate(kinds, 1)]
        example = Example(form.text("try_command"), form.text("try_path"), form.verbatim("try_snippet"))
        confirmed = "confirm_global" in form
        return cls(subject, clauses, form.text("enforce"), form.text("digest"), None, example, confirmed)

    def changes(self) -> Changes:
        return edited_check(parse_clauses(self.clauses), self.level)

    def show(self, request: WebRequest, problem: HubError | None = None, **context: Any) -> Page:
        good, faults = read_clauses(self.clauses)
        return page(
            request,
            "pipeline/check_editor.html",
            status_code=problem.status if problem else 200,
            **vars(self),
            **context,
            kinds=KINDS,
            problem=problem,
            shown=None if faults else shown_check(good, self.level, self.proof),
        )

    def show_first(self, request: WebRequest) -> Page:
        """Show the form as it opens: where there is no check yet, with a clause to fill in."""
        return self.show(request) if self.clauses else self.after_button(request, "add")

    def after_button(self, request: WebRequest, button: str) -> Page:
        """Answer a button that saves nothing."""
        verb, _, number = button.partition(":")
        if verb == "try":
            try:
                return self.show(request, answers=self._answers())
            except Invalid as error:
                return self.show(request, try_problem=error)
        if verb == "add":
            self.clauses.append({"kind": COMMAND})
        elif verb == "remove":
            self.clauses = [clause for at, clause in enumerate(self.clauses, 1) if str(at) != number]
        return self.show(request)

    def _answers(self) -> list[tuple[str, Answer]]:
        """Try the command and the file, whichever were given."""
        clauses = parse_clauses(self.clauses)
        examples = {}
        if self.example.command:
            examples["The command"] = Example(command=self.example.command)
        if self.example.path or not examples:
            examples["The file"] = Example(path=self.example.path, snippet=self.example.snippet)
        answers = []
        for name, example in examples.items():
            answer = try_check(clauses, example, level=self.level, rule=self.subject.rule, root=self.subject.root)
            answers.append((name, answer))
        return answers


def _typed_clause(form: Form, number: int, kind: str) -> dict[str, Any]:
    clause: dict[str, Any] = {"kind": kind}
    for each in KINDS[kind].fields if kind in KINDS else ():
        name = f"{number}.{kind}.{each.key}"
        if each.choices:
            clause[each.key] = form.text(name)
        else:  # a space at an expression's end is part of it
            clause[each.key] = [line for line in form.verbatim(name).split("\n") if line.strip()]
    return clause
