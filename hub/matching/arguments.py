"""A command's words, sorted into the options and operands that a pattern may ask for."""

from hub.matching import programs
from hub.matching.programs import is_option, program
from hub.matching.shell import Quoted

# After these comes a message, or text to look for.
_BEFORE_TEXT = frozenset(("-m", "-am", "-qm", "-sm", "--message", "--title", "--body", "grep", "--grep", "-S", "-G"))
# Others, such as `npm test -- -u`, hand on the options that follow `--`.
_END_OPTIONS = ("git", "rm", "mv", "cp")
_WORD_OPTIONS = ("race", "name", "type", "exec", "help", "test", "json", "file")
_MOST_JOINED = 8


class Arguments:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.name = program(words[0])
        self.subcommands = programs.subcommand_places(words)
        self.operands: list[int] = []  # the places of the words that are neither options nor messages
        self.values: dict[str, list[str]] = {}  # each option, with what is joined to it or follows it
        self.joined_values: dict[int, str] = {}  # by place, the `prod` of `--env=prod`
        self._joins = programs.joins_options(self.name)
        subcommand = words[self.subcommands[-1]] if self.subcommands else ""
        self._value_letters = programs.value_letters(self.name, subcommand)
        self._is_push = (self.name, subcommand) == ("git", "push")
        self._sort()

    def single_options(self, word: str) -> list[str]:
        """Return `-r` and `-f` for `-rf`, and nothing for an option such as `-race`."""
        if not self._joins or word.startswith("--"):
            return []
        letters = ""
        for char in word[1 : _MOST_JOINED + 2]:
            if not char.isalpha():
                break
            letters += char
            if char in self._value_letters:
                break
        if _reads_as_word(letters):
            return []
        return [programs.usual_option(self.name, f"-{letter}") for letter in letters]

    def spellings(self, at: int) -> list[str]:
        """Return the ways to write an operand: `./build/` is `build`, and a push to `HEAD:main` is one to `main`."""
        word = self.words[at]
        found = [word, bare_path(word)]
        if self._is_push:
            found.append(word.rpartition(":")[2].removeprefix("+").removeprefix("refs/heads/"))
        return found

    def _sort(self) -> None:
        has_ended = False
        for at in range(1, len(self.words)):
            word = self.words[at]
            before = self.words[at - 1]
            if isinstance(word, Quoted) and before in _BEFORE_TEXT:
                self.values.setdefault(before, []).append(word)  # `git commit -m "push"` is no push
            elif is_option(word) and not has_ended:
                self._add_option(at)
            else:
                self.operands.append(at)
                has_ended |= word == "--" and self.name in _END_OPTIONS

    def _add_option(self, at: int) -> None:
        word = self.words[at]
        option, equals, value = word.partition("=")
        values = [value] if equals else self.words[at + 1 : at + 2]
        if equals:
            self.joined_values[at] = value
        for spelling in {option, programs.usual_option(self.name, option)}:
            self.values.setdefault(spelling, []).extend(values)
        singles = self.single_options(option)
        for single in singles:
            self.values.setdefault(single, [])
        if singles:
            rest = option[len(singles) + 1 :]  # the 4 of `-j4`
            self.values[singles[-1]] += [rest] if rest else values


def bare_path(word: str) -> str:
    return word.rstrip("/").removeprefix("./") or word


def _reads_as_word(letters: str) -> bool:
    vowels = sum(letter in "aeiou" for letter in letters)
    return letters in _WORD_OPTIONS or len(letters) > _MOST_JOINED or (len(letters) > 4 and vowels > 1)
