"""Copilot's instruction files, as `chain export` writes them.

The CLI lists them for the model, and loads one only when `view` opens a file that fits. For an edit or a command,
Chain's hooks still have to bring the rule.
"""

import json
import os
from collections.abc import Sequence

from hub.clients.copilot.hooks import RULES_ENDING, RULES_FOLDER
from hub.clients.copilot.instructions import OWN_FILE
from hub.clients.export_globs import ClientGlobs, globs_for_a_line, with_commas
from hub.clients.registry import SHARED_INSTRUCTIONS
from hub.clients.rule_files import ON_REQUEST, RuleFormat

FORMAT = RuleFormat(
    "copilot",
    "GitHub Copilot",
    RULES_FOLDER,
    (RULES_ENDING,),
    ("applyto",),
    ON_REQUEST,  # as in the editors; the CLI always loads such a file
    plain_file=OWN_FILE,
    also_reads=("claude",),
)


def header(globs: list[str], description: str) -> list[str]:
    return [f"applyTo: {json.dumps(with_commas(globs), ensure_ascii=False)}"]


def globs_for(scope: Sequence[str]) -> ClientGlobs:
    result = globs_for_a_line(scope)
    if names := [f"`{glob}`" for glob in result.globs if "/" not in glob and glob != "**"]:
        result.remarks.append(f"its header takes {', '.join(names)} for such a file in any folder")
    return result


def loads_itself(root: str, file: str) -> bool:
    return os.path.basename(file) == SHARED_INSTRUCTIONS or file in ("CLAUDE.md", "GEMINI.md")
