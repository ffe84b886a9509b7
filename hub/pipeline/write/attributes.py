"""The `.gitattributes` beside the notes, which is there only while it has a use."""

import os

from hub.home.files import names_in
from hub.knowledge.events import EVENTS_ENDING, GIT_ATTRIBUTES, attributes_file
from hub.pipeline.write.steps import Create
from hub.pipeline.write.write_plan import WritePlan

_MANY_NOTES = 5  # from here on, folding their sidecars away spares a reviewer more than the file costs


def plan_attributes(plan: WritePlan, note_file: str) -> None:
    file = attributes_file(note_file)
    if plan.text(file) is None and needs_attributes(plan, os.path.dirname(note_file)):
        plan.add(Create(file, GIT_ATTRIBUTES))


def needs_attributes(plan: WritePlan, folder: str) -> bool:
    """Whether the folder has events to merge or, in a repository, many sidecars, once the plan is carried out."""
    files = {os.path.join(folder, name) for name in names_in(plan.now.home.path(folder))}
    files.update(file for file in plan.after if os.path.dirname(file) == folder)
    kept = [file for file in files if plan.after.get(file, "") is not None]
    if any(file.endswith(EVENTS_ENDING) for file in kept):
        return True
    return os.path.isabs(folder) and sum(file.endswith(".md") for file in kept) >= _MANY_NOTES
