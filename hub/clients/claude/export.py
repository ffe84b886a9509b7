"""Claude Code's rule files, as `chain export` writes them. It takes their globs for lines of a .gitignore.

So a header may match more than its scope: letter case is ignored, and a folder's plain name takes in all below it.
"""

import json
import os
from collections.abc import Sequence

from hub.clients.claude.hooks import RULES_FOLDER
from hub.clients.claude.path_rules import NO_FOLDERS
from hub.clients.export_globs import SPECIAL_IN_LIST, ClientGlobs, spelt_out
from hub.clients.instructions import with_imports
from hub.clients.registry import CLIENTS, SHARED_INSTRUCTIONS
from hub.clients.rule_files import ALWAYS, RuleFormat

FORMAT = RuleFormat("claude", "Claude Code", RULES_FOLDER, (".md",), ("paths", "globs"), ALWAYS)


def header(globs: list[str], description: str) -> list[str]:
    return ["paths:", *(f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs)]


def globs_for(scope: Sequence[str]) -> ClientGlobs:
    included, excluded = spelt_out(scope)
    result = ClientGlobs()
    for glob in included:
        result.globs.append(_gitignore_line(result.without_syntax(glob, SPECIAL_IN_LIST)))
    for glob in excluded:
        if SPECIAL_IN_LIST.search(glob):  # a wildcard in its place would exclude too much
            result.remarks.append(f"its header cannot exclude `{glob}`, so only the text does")
        else:
            result.globs.append(f"!{_gitignore_line(glob)}")
    may_fit_folders = any(glob.endswith("*") and not glob.endswith("**") for glob in included)
    if included and (excluded or may_fit_folders):
        result.globs.append(NO_FOLDERS)
    return result


def loads_itself(root: str, file: str) -> bool:
    names = CLIENTS["claude"].instruction_files
    parts = file.split("/")
    folders = [os.path.join(root, *parts[:depth]) for depth in range(len(parts))]
    own = [os.path.join(folder, name) for folder in folders for name in names]
    files = [path for path in own if os.path.isfile(path)]
    files = files or [os.path.join(folder, SHARED_INSTRUCTIONS) for folder in folders]
    return parts[-1] in names or os.path.realpath(os.path.join(root, file)) in with_imports(files, root)


def _gitignore_line(glob: str) -> str:
    glob = glob.replace("[", "\\[").replace("]", "\\]")
    if glob.endswith("**"):  # Claude Code drops a last `/**`, and what is left of `src/**` fits any folder `src`
        glob += "/*"
    is_anchored = "/" in glob and not glob.startswith(("!", "#"))
    return glob if is_anchored else f"/{glob}"
