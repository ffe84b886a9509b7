"""Finds the simple commands in a shell line, without running or expanding anything.

It accepts any text, in linear time. `shlex` knows neither substitutions nor here-documents, and the full parsers take
longer to import than a hook may run.
"""

import re

_DEEPEST = 40
_BLANKS = " \t\r"
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"`$\\]+")
_PLAIN_IN_QUOTES = re.compile(r"[^\"`$\\]+")


class Quoted(str):
    """A word that had quotes in it."""


class Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.reads: list[str] = []  # `< file`
        self.writes: list[str] = []  # `> file`
        self.subshells: tuple[int, ...] = ()  # those around it, outermost first; a `cd` ends with its own


def split_commands(line: str) -> list[Command]:
    """Every simple command in lists, pipelines, subshells and substitutions. Comments and here-documents are text."""
    reader = _Reader(line)
    reader.read_list("", 0)
    return reader.commands


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.commands: list[Command] = []
        self.documents: list[tuple[str, bool]] = []  # here-documents that start at the next line: end word, `<<-`
        self.subshells: list[int] = []  # where each open one starts

    def read_list(self, closer: str, depth: int) -> None:
        text, command, outer = self.text, Command(), len(self.subshells)
        while self.at < len(text):
            char = text[self.at]
            if char in _BLANKS or text.startswith("\\\n", self.at):
                self.at += 2 if char == "\\" else 1
            elif char == closer and (char == "`" or len(self.subshells) == outer):
                self.at += 1
                break
            elif char == "#":
                self._skip_to("\n")
            elif text.startswith(("<(", ">("), self.at):
                self._substitute(2, ")", depth)
            elif char in "<>" or text.startswith("&>", self.at):
                self._read_redirection(command, closer, depth)
            elif text.startswith("((", self.at) and self._skip_arithmetic():
                continue
            elif char in ";&|()\n":
                self.at += 1
                command = self._finish(command)
                if char == "(":
                    self.subshells.append(self.at)
                elif char == ")" and len(self.subshells) > outer:
                    self.subshells.pop()
                elif char == "\n":
                    self._skip_documents()
            else:
                word = self._read_word(closer, depth)
                if not (word.isdigit() and text.startswith(("<", ">"), self.at)):  # the 2 of `2>`
                    command.words.append(word)
        self._finish(command)

    def _finish(self, command: Command) -> Command:
        if command.words or command.writes or command.reads:
            command.subshells = tuple(self.subshells[:_DEEPEST])
            self.commands.append(command)
            return Command()
        return command

    def _read_redirection(self, command: Command, closer: str, depth: int) -> None:
        signs = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">")
        sign = next(sign for sign in signs if self.text.startswith(sign, self.at))
        self.at += len(sign)
        while self.text.startswith((" ", "\t"), self.at):
            self.at += 1
        target = self._read_word(closer, depth)
        if sign in ("<<", "<<-"):
            self.documents.append((target, sign == "<<-"))
        elif target and sign not in ("<<<", ">&", "<&"):
            (command.reads if sign == "<" else command.writes).append(target)

    def _read_word(self, closer: str, depth: int) -> str:
        text, parts, quoted, in_quotes = self.text, [], False, False
        while self.at < len(text):
            char = text[self.at]
            if plain := (_PLAIN_IN_QUOTES if in_quotes else _PLAIN).match(text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif char == '"':
                quoted, in_quotes = True, not in_quotes
                self.at += 1
            elif char == "\\":
                escaped = text[self.at + 1 : self.at + 2]
                parts.append(char + escaped if in_quotes and escaped not in '"\\$`\n' else escaped.strip("\n"))
                self.at += 2
            elif not in_quotes and text.startswith(("'", "$'"), self.at):
                quoted = True
                parts.append(self._read_single_quotes())
            elif char == "$":
                parts.append(self._read_dollar(depth))
            elif char == "`" and closer != "`":
                parts.append(self._substitute(1, "`", depth))
            elif not in_quotes and char == "(" and parts and parts[-1].endswith("="):  # an array's items
                self._skip_to(")")
                self.at += 1
            else:
                break
        return Quoted("".join(parts)) if quoted else "".join(parts)

    def _read_single_quotes(self) -> str:
        if self.text[self.at] == "$":
            start = self.at = self.at + 2
            while self.at < len(self.text) and self.text[self.at] != "'":
                self.at += 2 if self.text[self.at] == "\\" else 1
        else:
            start = self.at = self.at + 1
            self._skip_to("'")
        self.at += 1
        return self.text[start : self.at - 1]

    def _read_dollar(self, depth: int) -> str:
        self.at += 1
        if self.text.startswith("((", self.at) and self._skip_arithmetic():
            return "$()"
        return self._substitute(1, ")", depth) if self.text.startswith("(", self.at) else "$"

    def _substitute(self, opener_length: int, closer: str, depth: int) -> str:
        self.at += opener_length
        if depth < _DEEPEST:
            outer = len(self.subshells)
            self.subshells.append(self.at)
            self.read_list(closer, depth + 1)
            del self.subshells[outer:]
        return "$()"

    def _skip_arithmetic(self) -> bool:
        """In `((1 << 2))` nothing starts a here-document; `((a); b)` is two subshells."""
        end = self.text.find("))", self.at, self.at + 200)
        if end < 0 or "<<" not in self.text[self.at : end]:
            return False
        self.at = end + 2
        return True

    def _skip_documents(self) -> None:
        for last_line, indented in self.documents:
            while self.at < len(self.text):
                start = self.at
                self._skip_to("\n")
                line = self.text[start : self.at].rstrip("\r")
                self.at += 1
                if (line.lstrip("\t") if indented else line) == last_line:
                    break
        self.documents.clear()

    def _skip_to(self, char: str) -> None:
        found = self.text.find(char, self.at)
        self.at = len(self.text) if found < 0 else found
