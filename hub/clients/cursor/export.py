"""Cursor's rule files, as `chain export` writes them."""

import os
import re

from hub.clients.export_globs import globs_for_a_line, with_commas
from hub.clients.registry import SHARED_INSTRUCTIONS
from hub.clients.rule_files import ON_REQUEST, RuleFormat

FORMAT = RuleFormat(
    "cursor", "Cursor", ".cursor/rules", (".mdc", ".md"), ("globs",), ON_REQUEST, plain_file=".cursorrules"
)
globs_for = globs_for_a_line


def header(globs: list[str], description: str) -> list[str]:
    """Write no quotes, which may be kept as part of a value, and no `---`, which would end the header."""
    about = re.sub(r"-{3,}", "-", description)
    return [f"description: {about}".rstrip(), f"globs: {with_commas(globs)}", "alwaysApply: false"]


def loads_itself(root: str, file: str) -> bool:
    return os.path.basename(file) == SHARED_INSTRUCTIONS or file == "CLAUDE.md"
