"""Finds the simple commands in a shell line, without running or expanding anything.

It accepts any text, in linear time. `shlex` knows neither substitutions nor here-documents, and the full parsers take
longer to import than a hook may run.
"""

import re

_DEEPEST = 40
_BLANKS = re.compile(r"(?:[ \t\r]|\\\n)+")
_REDIRECTION = re.compile(r"<<<|<<-|&>>|<<|>>|&>|>&|<&|>\||<>|<|>")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"`$\\]+")
_PLAIN_IN_QUOTES = re.compile(r"(?:[^\"`$\\]+|\\(?![\"`$\\\n]|\Z))+")  # a backslash escapes only these


class Quoted(str):
    """A word that had quotes in it."""


class Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.reads: list[str] = []  # `< file`
        self.writes: list[str] = []  # `> file`
        self.subshells: tuple[int, ...] = ()  # those around it, outermost first; a `cd` ends with its own


def split_commands(line: str) -> list[Command]:
    """Return the commands in lists, pipelines, subshells and substitutions. Comments and here-documents are text."""
    reader = _Reader(line)
    reader.read_list("", 0)
    return reader.commands


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.commands: list[Command] = []
        self.documents: list[tuple[str, bool]] = []  # here-documents that start at the next line: end word, `<<-`
        self.subshells: list[int] = []  # where each open one starts

    def read_list(self, closer: str, depth: int) -> None:
        """Read commands up to the character that closes this substitution, or to the end."""
        command = Command()
        outer = len(self.subshells)
        while self.at < len(self.text):
            char = self.text[self.at]
            if char == closer and (char == "`" or len(self.subshells) == outer):
                self.at += 1
                break
            if self._skip_filler() or self._read_redirection(command, closer, depth):
                continue
            if char in ";&|()\n":
                self._finish(command)
                command = Command()
                self._read_separator(outer)
            else:
                self._read_argument(command, closer, depth)
        self._finish(command)

    def _skip_filler(self) -> bool:
        """Pass over blanks, a comment or arithmetic, and return whether there was any."""
        if blanks := _BLANKS.match(self.text, self.at):
            self.at = blanks.end()
            return True
        if self._sees("#"):
            self._skip_to("\n")
            return True
        return self._skip_arithmetic()

    def _read_separator(self, outer: int) -> None:
        char = self.text[self.at]
        self.at += 1
        if char == "(":
            self.subshells.append(self.at)
        elif char == ")" and len(self.subshells) > outer:
            self.subshells.pop()
        elif char == "\n":
            self._skip_documents()

    def _finish(self, command: Command) -> None:
        if command.words or command.writes or command.reads:
            command.subshells = tuple(self.subshells[:_DEEPEST])
            self.commands.append(command)

    def _read_redirection(self, command: Command, closer: str, depth: int) -> bool:
        """Read a redirection or a process substitution, and return whether there was one."""
        if self._sees("<(", ">("):
            self._substitute(2, ")", depth)
            return True
        found = _REDIRECTION.match(self.text, self.at)
        if not found:
            return False
        sign = found[0]
        self.at = found.end()
        while self._sees(" ", "\t"):
            self.at += 1
        target = self._read_word(closer, depth)
        if sign in ("<<", "<<-"):
            self.documents.append((target, sign == "<<-"))
        elif target and sign == "<":
            command.reads.append(target)
        elif target and sign not in ("<<<", ">&", "<&"):
            command.writes.append(target)
        return True

    def _read_argument(self, command: Command, closer: str, depth: int) -> None:
        word = self._read_word(closer, depth)
        is_descriptor = word.isdigit() and self._sees("<", ">")  # the 2 of `2>`
        if not is_descriptor:
            command.words.append(word)

    def _read_word(self, closer: str, depth: int) -> str:
        parts: list[str] = []
        is_quoted = False
        while self.at < len(self.text):
            if plain := _PLAIN.match(self.text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif self._sees('"'):
                is_quoted = True
                parts.append(self._read_double_quotes(closer, depth))
            elif self._sees("'", "$'"):
                is_quoted = True
                parts.append(self._read_single_quotes())
            elif self._sees("(") and parts and parts[-1].endswith("="):  # an array's items
                self._skip_to(")")
                self.at += 1
            elif self._sees("\\", "$", "`") and self.text[self.at] != closer:
                parts.append(self._read_special(depth))
            else:
                break
        word = "".join(parts)
        return Quoted(word) if is_quoted else word

    def _read_double_quotes(self, closer: str, depth: int) -> str:
        parts = []
        self.at += 1
        while self.at < len(self.text):
            if plain := _PLAIN_IN_QUOTES.match(self.text, self.at):
                parts.append(plain[0])
                self.at = plain.end()
            elif self._sees('"'):
                self.at += 1
                break
            elif self.text[self.at] == closer:
                break
            else:
                parts.append(self._read_special(depth))
        return "".join(parts)

    def _read_special(self, depth: int) -> str:
        """Read what starts with a backslash, a backtick or a dollar sign."""
        if self._sees("\\"):
            self.at += 2
            return self.text[self.at - 1 : self.at].strip("\n")
        if self._sees("`"):
            return self._substitute(1, "`", depth)
        self.at += 1
        if self._skip_arithmetic():
            return "$()"
        if self._sees("("):
            return self._substitute(1, ")", depth)
        return "$"

    def _read_single_quotes(self) -> str:
        has_escapes = self._sees("$")
        self.at += 2 if has_escapes else 1
        start = self.at
        if has_escapes:
            while self.at < len(self.text) and not self._sees("'"):
                self.at += 2 if self._sees("\\") else 1
        else:
            self._skip_to("'")
        self.at += 1
        return self.text[start : self.at - 1]

    def _substitute(self, opener_length: int, closer: str, depth: int) -> str:
        self.at += opener_length
        if depth < _DEEPEST:
            outer = len(self.subshells)
            self.subshells.append(self.at)
            self.read_list(closer, depth + 1)
            del self.subshells[outer:]
        return "$()"

    def _skip_arithmetic(self) -> bool:
        """Pass over `((1 << 2))`, where nothing starts a here-document. `((a); b)` is two subshells."""
        if not self._sees("(("):
            return False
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
                if indented:
                    line = line.lstrip("\t")
                if line == last_line:
                    break
        self.documents.clear()

    def _sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def _skip_to(self, char: str) -> None:
        found = self.text.find(char, self.at)
        self.at = len(self.text) if found < 0 else found
