"""Which of the user's clients do not load a hand-written rule, and so would gain if Chain delivered it."""

from hub.clients.instructions import Launch
from hub.clients.registry import CLIENTS
from hub.clients.setup import all_setups
from hub.delivery.loaded import Words
from hub.knowledge.on_file.rule import WrittenRule
from hub.matching.effects import CallEffects, absolute
from hub.matching.globs import expand_braces, split_exclusions


class ClientsInUse:
    """The clients on this machine, as they would start at a checkout's root. Their files are read once."""

    def __init__(self, root: str) -> None:
        self._launch = Launch(root)
        self._modules = {
            each.name: CLIENTS[each.name].module("instructions") for each in all_setups() if each.installed
        }
        self._at_start = {name: Words(module.loaded_at_start(self._launch)) for name, module in self._modules.items()}
        self._later: dict[tuple[str, str], Words] = {}

    def without(self, rule: WrittenRule) -> list[str]:
        """Return the names of those that do not load the rule, not even on opening a file in its scope."""
        return [name for name in self._modules if not self._loads(name, rule)]

    def _loads(self, name: str, rule: WrittenRule) -> bool:
        source = (rule.path, rule.source)
        if self._at_start[name].hold(rule.text, adopted=source):
            return True
        return bool(rule.paths) and self._on_opening(name, rule).hold(rule.text, adopted=source)

    def _on_opening(self, name: str, rule: WrittenRule) -> Words:
        key = (name, rule.path)
        if key not in self._later:
            call = CallEffects()
            call.viewed = [absolute(_file_in(rule.paths), self._launch.folder)]
            files = [rule.path, *(absolute(each, self._launch.folder) for each in rule.loaded_through)]
            self._later[key] = Words(self._modules[name].loaded_with(self._launch, call, files))
        return self._later[key]


def _file_in(scope: tuple[str, ...]) -> str:
    """Make up a path that fits the scope."""
    glob = split_exclusions(scope)[0][0]
    spelling = (expand_braces(glob) or [glob])[0]
    return spelling.replace("*", "x").replace("?", "x")
