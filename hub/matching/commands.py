"""Command patterns: a program, other words in their order, and options anywhere. See docs/reference/checks.md."""

from hub.home.light import re
from hub.matching.arguments import Arguments, bare_path
from hub.matching.programs import ANY_PROGRAM, is_option, is_subcommand, program, subcommand_places, usual_option
from hub.matching.runs import Form, Run, commands_run, is_setting, preamble_length

# `\*` and `\|` are hidden behind these while a word is split.
_STAR, _BAR = "\1", "\2"


class Pattern:
    """A pattern of a check. Unlike a scope's, it may ask for settings (`CI=1 npm test`) and a pipe (`curl | sh`)."""

    def __init__(self, text: str) -> None:
        words = _split(text)
        self.source: list[str] = []  # what is piped into the command
        if "|" in words:
            at = words.index("|")
            self.source = words[:at]
            words = words[at + 1 :]
        start = preamble_length(words)
        self.settings = [word for word in words[:start] if is_setting(word)]
        self.words = words[start:]

    def first_match(self, run: Run) -> Form | None:
        """Return the outermost form of the command that fits."""
        if not self._context_fits(run):
            return None
        if self.settings and not self.words:
            return run.forms[0] if run.forms else Form([])
        return next((form for form in run.forms if words_match(self.words, form.words)), None)

    def matches(self, run: Run) -> bool:
        """Return whether any form fits, counting the wrappers around the shell that runs the command."""
        if self.first_match(run):
            return True
        return self._context_fits(run) and any(words_match(self.words, words) for words in run.around)

    def _context_fits(self, run: Run) -> bool:
        for wanted in self.settings:
            name, _, value = wanted.partition("=")
            choices = [f"{name}={choice}" for choice in _choices(value)]
            if not _any_fits(choices, run.settings):
                return False
        if not self.source:
            return True
        forms = run.piped_from.forms if run.piped_from else []
        return any(words_match(self.source, form.words) for form in forms)


def command_matches(pattern: str, command_line: str) -> bool:
    """Return whether the line runs a command that fits a scope's pattern."""
    wanted = pattern_words(pattern)
    return any(words_match(wanted, form.words) for form in commands_run(command_line))


def pattern_words(pattern: str) -> list[str]:
    """Return the words of a scope's pattern, where a leading `NAME=value` asks for nothing."""
    words = _split(pattern)
    return words[preamble_length(words) :]


def words_match(wanted: list[str], words: list[str]) -> bool:
    if not wanted or not words or not _program_fits(wanted[0], words[0]):
        return False
    if len(wanted) == 1:
        return True
    arguments = Arguments(words)
    subcommands = subcommand_places(wanted)  # in `git --no-pager log`, `log` is no value
    place = 0  # of the last operand that was found
    for number in range(1, len(wanted)):
        word = wanted[number]
        if _has_option(arguments, word):
            continue
        if number not in subcommands and _has_value(arguments, wanted[number - 1], word):
            continue
        place = _next_operand(arguments, word, place)
        if not place:
            return False
    return True


def pattern_programs(wanted: list[str]) -> list[str]:
    """Return the programs to file a pattern under. Every match has one of them among its `command_programs`."""
    choices = _choices(wanted[0]) if wanted else [ANY_PROGRAM]
    names = [program(_shown(choice)) for choice in choices]
    if any("*" in name for name in names):
        return [ANY_PROGRAM]
    return list(dict.fromkeys(names))


def pattern_needle(wanted: list[str]) -> str:
    """Return a text that stands in one of the words of every match."""
    plain = [word for word in wanted[1:] if not word.startswith("-") and not set(word) & set("*|\\")]
    return max(map(bare_path, reversed(plain)), key=len, default="")  # later words tell more


def _split(pattern: str) -> list[str]:
    if '"' not in pattern and "'" not in pattern:
        return pattern.split()
    quoted = r"""("[^"]*"|'[^']*')"""
    words = [found[0] for found in re.finditer(rf"(?:{quoted}|\S)+", pattern)]
    return [re.sub(quoted, lambda found: found[0][1:-1], word) for word in words]


def _choices(word: str) -> list[str]:
    """Return a word's alternatives."""
    hidden = word.replace("\\*", _STAR).replace("\\|", _BAR)
    choices = [choice for choice in hidden.split("|") if choice]
    return choices or [hidden]


def _shown(text: str) -> str:
    return text.replace(_STAR, "*").replace(_BAR, "|")


def _fits(choice: str, word: str) -> bool:
    """Match one alternative. Each `*` commits to its earliest fit, so nothing backtracks."""
    if "*" not in choice:
        return _shown(choice) == word
    first, *middle, last = map(_shown, choice.split("*"))
    at = len(first)
    end = len(word) - len(last)
    if at > end or not word.startswith(first) or not word.endswith(last):
        return False
    for part in middle:
        at = word.find(part, at, end)
        if at < 0:
            return False
        at += len(part)
    return True


def _any_fits(choices: list[str], words: list[str]) -> bool:
    return any(_fits(choice, word) for choice in choices for word in words)


def _program_fits(wanted: str, word: str) -> bool:
    for choice in _choices(wanted):
        choice = choice.removeprefix("./")
        if "/" in choice:
            fits = _fits(choice, word) or _fits(f"*/{choice}", word)
        else:
            fits = _any_fits([choice], [word.rpartition("/")[2], program(word)])
        if fits:
            return True
    return False


def _has_option(arguments: Arguments, word: str) -> bool:
    options = filter(is_option, _choices(word))
    return any(_option_is_given(arguments, option) for option in options)


def _option_is_given(arguments: Arguments, wanted: str) -> bool:
    option, equals, value = wanted.partition("=")
    if equals:
        return _any_fits([value], _values_of(arguments, option))
    if "*" in option:
        whole = [arguments.words[at] for at in arguments.joined_values]
        return _any_fits([option], [*arguments.values, *whole])
    if usual_option(arguments.name, option) in arguments.values:
        return True
    singles = arguments.single_options(option)
    if not singles:
        return False
    if not all(single in arguments.values for single in singles):
        return False
    value = option[len(singles) + 1 :]  # the 4 of `-j4`
    return not value or value in arguments.values[singles[-1]]


def _values_of(arguments: Arguments, option: str) -> list[str]:
    if "*" not in option:
        return arguments.values.get(option, [])
    given = [name for name in arguments.values if _fits(option, name)]
    return [value for name in given for value in arguments.values[name]]


def _has_value(arguments: Arguments, before: str, word: str) -> bool:
    """Return whether the word stands with the option before it, wherever that is: `-n prod`, `--env=prod`."""
    choices = [choice for choice in _choices(word) if not is_option(choice)]
    for option in _choices(before):
        values = [value for value in arguments.values.get(option, ()) if not is_option(value)]
        if word in values or _any_fits(choices, values):
            return True
    return False


def _next_operand(arguments: Arguments, word: str, after: int) -> int:
    """Return the place of the first operand after `after` that fits, or 0."""
    places = [at for at in arguments.operands if arguments.words[at] == word] if "|" in word else []
    for choice in _choices(word):
        if not after and is_subcommand(arguments.name, choice):
            places += [at for at in arguments.subcommands if arguments.words[at] == choice]
        elif not is_option(choice):
            places += _places_of(arguments, bare_path(choice))
    return min((at for at in places if at > after), default=0)


def _places_of(arguments: Arguments, choice: str) -> list[int]:
    places = [at for at in arguments.operands if _any_fits([choice], arguments.spellings(at))]
    if "*" in choice and choice != "*":  # `*prod*` also finds `--context=prod-eu`, but a lone `*` asks for an operand
        places += [at for at, value in arguments.joined_values.items() if _fits(choice, value)]
    return places
