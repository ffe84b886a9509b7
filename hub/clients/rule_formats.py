"""Every known form of rule file: those of the clients that take an export, and those of tools that Chain only reads.

The first kind have an `export` module in their folder, with:

- `FORMAT`, and `header(globs, description)`: the lines of front matter that load a file for those globs;
- `globs_for(scope)`: globs that match all that the scope does, and as little else as the client allows;
- `loads_itself(root, file)`: whether it reads a file of the repository anyway, and so would be told twice. Only
  committed files decide, so that every clone exports the same.
"""

from collections.abc import Sequence

from hub.clients.claude.rule_files import memory_files
from hub.clients.export_globs import ClientGlobs
from hub.clients.registry import CLIENTS, instruction_names
from hub.clients.rule_files import ALWAYS, RuleFormat
from hub.home.text import one_line

_EXPORTS = {name: client.module("export") for name, client in reversed(CLIENTS.items()) if client.takes_exports}
_ONLY_READ = (
    RuleFormat("windsurf", "Windsurf", ".windsurf/rules", (".md",), ("globs",), ALWAYS, plain_file=".windsurfrules"),
    RuleFormat("cline", "Cline", ".clinerules", (".md", ".txt"), ("paths",), ALWAYS, plain_file=".clinerules"),
)

EXPORTED = tuple(_EXPORTS)
FORMATS: dict[str, RuleFormat] = {name: export.FORMAT for name, export in _EXPORTS.items()}
FORMATS |= {form.name: form for form in _ONLY_READ}
PLAIN_FILES = {form.plain_file: name for name, form in FORMATS.items() if form.plain_file}
INSTRUCTION_FILES = [
    ".claude/CLAUDE.md",
    ".claude/CLAUDE.local.md",
    *(name.replace(".md", f"{variant}.md") for variant in ("", ".override", ".local") for name in instruction_names()),
]


def notes_of_agents(root: str, main_root: str) -> list[str]:
    """Return the files in which clients keep their own notes on a checkout, whose main one is `main_root`."""
    return memory_files(root, main_root)


def render_header(client: str, globs: Sequence[str], description: str = "") -> str:
    """Return the header, with its last line end, that makes the client load a file for these globs."""
    lines = _EXPORTS[client].header([one_line(glob) for glob in globs], one_line(description))
    return "\n".join(["---", *lines, "---", ""])


def globs_for(client: str, scope: Sequence[str]) -> ClientGlobs:
    globs: ClientGlobs = _EXPORTS[client].globs_for(scope)
    return globs


def loads_itself(client: str, root: str, file: str) -> bool:
    """Return whether a file of the repository is the client's own, or one that it reads anyway."""
    form = FORMATS[client]
    if any(f"/{FORMATS[kind].folder}/" in f"/{file}" for kind in (client, *form.also_reads)):
        return True
    return file == form.plain_file or bool(_EXPORTS[client].loads_itself(root, file))


def repeats(clients: Sequence[str]) -> list[str]:
    """Say which client would read each rule from two of these exports."""
    return [
        f"{CLIENTS[client].title} also reads {FORMATS[other].folder}, so with both exports it gets each rule twice."
        for client in dict.fromkeys(clients)
        for other in FORMATS[client].also_reads
        if other in clients
    ]
