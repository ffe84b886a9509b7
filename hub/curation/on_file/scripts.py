"""The scripts and targets that a rule tells the agent to run, and whether the project still defines them."""

import fnmatch
import json
import re
from dataclasses import dataclass
from functools import cached_property

from hub.clients.instructions import read_text
from hub.delivery.tree import Tree

_NAME = r"(?P<name>[A-Za-z][\w:-]*\w)(?=[`\s,;]|\.?$|\.\s)"
_IN_CODE = r"(?:`|&& )"
_MOST_MANIFESTS = 500


@dataclass(frozen=True)
class _Runner:
    calls: str  # the words before the name
    manifests: tuple[str, ...]
    is_certain: bool = True  # false if the name may as well be a program or a command of the tool's own


_PACKAGES = ("**/package.json",)
_RUNNERS = (
    _Runner(r"\bp?npm run ", _PACKAGES),
    _Runner(r"\b(?:yarn|bun) run |`(?:yarn|pnpm|bun) (?!run )", _PACKAGES, is_certain=False),
    _Runner(rf"{_IN_CODE}make ", ("**/Makefile*", "**/makefile", "**/GNUmakefile", "**/*.mk")),
    _Runner(rf"{_IN_CODE}just ", ("**/justfile", "**/Justfile", "**/.justfile", "**/*.just")),
)
_TARGETS = re.compile(r"^(?:alias +(\S+) *:=|@?([^\s:=#.][^:#\n]*):(?!=))", re.MULTILINE)
_INCLUDE = re.compile(r"^(?:-?include|import|mod)\b(?!.*\.env)", re.MULTILINE)


class Scripts:
    """Any manifest of the project may define a name, since a rule seldom says from which folder to run it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._manifests: dict[tuple[str, ...], _Manifests] = {}

    def missing_in(self, text: str) -> list[str]:
        missing = []
        for runner in _RUNNERS:
            for call in re.finditer(rf"(?:{runner.calls}){_NAME}", text):
                if self._is_missing(runner, call["name"]):
                    missing.append(call[0].lstrip("`& "))
        return missing

    def _is_missing(self, runner: _Runner, name: str) -> bool:
        manifests = self._manifests.setdefault(runner.manifests, _Manifests(self._tree, runner.manifests))
        if manifests.may_define(name):
            return False
        is_a_script = runner.is_certain or ":" in name
        return (is_a_script and bool(manifests.texts)) or manifests.once_defined(name)


class _Manifests:
    def __init__(self, tree: Tree, globs: tuple[str, ...]) -> None:
        self._tree = tree
        self._globs = globs

    @cached_property
    def texts(self) -> list[str]:
        files = [file for glob in self._globs for file in self._tree.files.matching(glob)]
        return [read_text(self._tree.root, file) for file in files[: _MOST_MANIFESTS + 1]]

    def may_define(self, name: str) -> bool:
        return len(self.texts) > _MOST_MANIFESTS or any(fnmatch.fnmatchcase(name, each) for each in self._defined)

    def once_defined(self, name: str) -> bool:
        definition = rf'"{name}" *:' if self._globs == _PACKAGES else rf"^{name} *:"
        places = [f":(glob){glob}" for glob in self._globs]
        in_history = self._tree.ask("log", "-1", "--format=%h", "--no-textconv", f"-G{definition}", "--", *places)
        return bool(in_history)

    @cached_property
    def _defined(self) -> set[str]:
        """Return the names as patterns. A manifest that cannot be read through may define anything."""
        read = _package_names if self._globs == _PACKAGES else _targets
        return {name for text in self.texts for name in read(text)}


def _package_names(text: str) -> list[str]:
    try:
        package = json.loads(text)
        return [name for key in ("scripts", "dependencies", "devDependencies") for name in package.get(key) or ()]
    except (ValueError, AttributeError, TypeError, RecursionError):
        return ["*"]


def _targets(text: str) -> list[str]:
    if _INCLUDE.search(text):
        return ["*"]
    names = " ".join(alias or targets for alias, targets in _TARGETS.findall(text))
    if "$" in names:  # made from a variable, whose value is somewhere in the file
        names += " " + " ".join(re.findall(r"[\w:-]+", text))
    return re.sub(r"(?<=[\w-])\$[({]\w+[)}]|%", "*", names).split()
