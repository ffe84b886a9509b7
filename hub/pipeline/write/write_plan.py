"""A list of steps, and the text that each file has once they are taken."""

import os
from dataclasses import dataclass, field

from hub.errors import Invalid, Refused
from hub.home.paths import with_tilde
from hub.pipeline.proposals.snapshot import Snapshot
from hub.pipeline.write.diffs import file_diff
from hub.pipeline.write.steps import Step
from hub.pipeline.write.targets import check_target, check_text, is_note
from hub.store.tables import Lead


@dataclass
class WritePlan:
    now: Snapshot
    checkout: str | None
    note_file: str | None = None
    steps: list[Step] = field(default_factory=list)
    undo: list[Step] = field(default_factory=list)  # last first
    after: dict[str, str | None] = field(default_factory=dict)  # each file's text once the steps are taken
    lead: Lead | None = None
    warnings: list[str] = field(default_factory=list)  # what it had to leave as it is

    def text(self, file: str) -> str | None:
        return self.after[file] if file in self.after else self.now.text(file)

    def add(self, step: Step, undo: Step | None = None) -> None:
        if step.file not in self.after:
            check_target(self.now, step.file, self.checkout)
        before = self.text(step.file)
        path = self.now.home.path(step.file)
        check_text(step, before, self.label(step.file), path)
        try:
            self.after[step.file] = step.take(before)
        except Invalid as error:
            raise Refused("broken_file", f"{path}: {error.cause}", error.remedy) from None
        self.steps.append(step)
        if undo:
            self.undo.insert(0, undo)

    def notes(self) -> list[str]:
        """Return the note files that the plan concerns."""
        return [file for file in (self.note_file, *self.after) if file and is_note(file)]

    def diff(self) -> str:
        return "".join(file_diff(self.label(file), self.now.text(file), text) for file, text in self.after.items())

    def label(self, file: str) -> str:
        if self.checkout:
            file = file.removeprefix(self.checkout + os.sep)
        return with_tilde(file)
