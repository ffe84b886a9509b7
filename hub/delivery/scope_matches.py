"""Whether a tool call sets off one scope, without the delivery table. Each kind of scope has its test here."""

from collections.abc import Callable, Sequence

from hub.delivery.triggers import clean_symbol, names_symbol
from hub.matching.commands import pattern_words, words_match
from hub.matching.effects import CallEffects, project_paths
from hub.matching.globs import matching_paths
from hub.matching.scope import Scope


def met_by(scope: Scope, call: CallEffects, root: str) -> dict[str, list[str]]:
    """Return what the call has of each kind that it sets off: its paths, and the scope's commands or symbols."""
    met = {name: TESTS[name](patterns, call, root) for name, patterns in scope.lists().items() if patterns}
    return {name: found for name, found in met.items() if found}


def _paths(globs: Sequence[str], call: CallEffects, root: str) -> list[str]:
    return matching_paths(globs, project_paths(call.paths, root))


def _commands(patterns: Sequence[str], call: CallEffects, _root: str) -> list[str]:
    return [each for each in patterns if any(words_match(pattern_words(each), words) for words in call.commands)]


def _symbols(symbols: Sequence[str], call: CallEffects, _root: str) -> list[str]:
    return [symbol for symbol in symbols if names_symbol(call.text, clean_symbol(symbol))]


TESTS: dict[str, Callable[[Sequence[str], CallEffects, str], list[str]]] = {
    "paths": _paths,
    "commands": _commands,
    "symbols": _symbols,
}
