"""Renews the generated parts of the reference pages from the code. `make docs` runs it.

A part lies between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import asyncio
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from litestar import Router

from hub.agents.mcp.server import build_server
from hub.cli.catalogue import GROUPS
from hub.home.paths import Home
from hub.home.settings import KINDS, load_settings
from hub.server import api
from hub.server.access import DEFAULT_ROLE
from hub.server.app import routes_in
from hub.server.setting_words import SETTING_WORDS

PAGES = sorted(Path(__file__).parent.glob("*.md"))
_PART = re.compile(r"<!-- generated: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def commands(home: Home) -> str:
    rows = []
    for title, group in GROUPS.items():
        rows.append([f"**{title}**", ""])
        rows += [[f"`{name}`", purpose] for name, purpose in group.items()]
    return _table(["Command", "Does"], rows)


def routes(home: Home) -> str:
    """List the routes by subject, each with its role unless that is the default."""
    router = Router("/", route_handlers=routes_in(api))  # not the app, which would open CHAIN_DATABASE_URL
    by_subject = defaultdict(list)
    for route in sorted(router.routes, key=lambda route: route.path_format):
        handlers = {method: handler for handler in route.route_handlers for method in handler.http_methods}
        handlers.pop("OPTIONS")  # Litestar's own
        for method, handler in sorted(handlers.items()):
            role = handler.opt.get("role", DEFAULT_ROLE)
            line = f"  {method:7}{route.path_format:50}{'' if role == DEFAULT_ROLE else role}"
            by_subject[handler.tags[0]].append(line.rstrip())
    groups = ["\n".join([subject, *lines]) for subject, lines in sorted(by_subject.items())]
    return "\n".join(["```text", *groups, "```"])


def tools(home: Home) -> str:
    rows = []
    for tool in asyncio.run(build_server(home).list_tools()):
        required = tool.input_schema.get("required", [])
        names = [name for name in tool.input_schema["properties"] if name != "cwd"]
        arguments = [f"**`{name}`**" if name in required else f"`{name}`" for name in names]
        rows.append([f"`{tool.name}`", ", ".join(arguments), _first_sentence(tool.description)])
    return _table(["Tool", "Arguments", "Does"], rows)


def settings(home: Home) -> str:
    defaults = load_settings(home)
    unexplained = [key for key in KINDS if SETTING_WORDS.keys().isdisjoint([key, key.rpartition(".")[0]])]
    if unexplained:
        raise LookupError(f"SETTING_WORDS lacks {', '.join(unexplained)}.")
    rows = []
    for key, words in SETTING_WORDS.items():
        shown = key if key in KINDS else f"{key}.*"
        rows.append([f"`{shown}`", _spelt(defaults[key]), _first_sentence(words.meaning)])
    return _table(["Key", "Default", "Meaning"], rows)


_PARTS = {part.__name__: part for part in (commands, routes, tools, settings)}


def renewed(text: str) -> str:
    """Return a page with its generated parts as the code has them now."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        return _PART.sub(lambda part: f"<!-- generated: {part[1]} -->\n{_PARTS[part[1]](home)}\n\n<!-- end -->", text)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(heads), "|---" * len(heads) + "|", *map(line, rows)])


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].removesuffix(".")


def _spelt(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(f"`{item}`" for item in value)
    return "" if value is None else f"`{json.dumps(value)}`"


if __name__ == "__main__":
    for page in PAGES:
        before = page.read_text("utf-8")
        after = renewed(before)
        if after != before:
            page.write_text(after, "utf-8")
            print(f"Renewed {page.name}.")
