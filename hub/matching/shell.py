"""Finds the simple commands in a shell line, without running or expanding anything.

It accepts any text, in linear time. `shlex` knows neither substitutions nor here-documents, and the full parsers take
longer to import than a hook may run. Even `re` is spared for the usual line.
"""

from hub.home.light import re
from hub.matching.joints import PIPE, THEN

_DEEPEST = 40
_DEEPEST_DOCUMENT = 3
_MOST_MEMBERS = 200
_SEPARATORS = ("&&", "||", "|&", ";", "&", "|", "(", ")", "\n")
_JOINTS = {"\n": THEN, "|&": PIPE}
_BLANKS = (" ", "\t", "\r", "\\\n")
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">")
_ENDS_PLAIN = frozenset(" \t\r\n;&|()<>'\"`$\\")
_ENDS_PLAIN_IN_QUOTES = frozenset('"`$\\')
_ESCAPED_IN_QUOTES = ('\\"', "\\`", "\\$", "\\\\", "\\\n")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


class Quoted(str):
    """A word that had quotes in it."""


class Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.reads: list[str] = []  # `< file`
        self.writes: list[str] = []  # `> file`, `2> file`
        self.output_file: str | None = None  # the one of those that takes what it prints
        self.appends: set[str] = set()  # those with `>>`
        self.input: str | None = None  # a here-document or a here-string
        self.piped_from: Command | None = None
        self.members: list[Command] = []  # for the end of `{ a; b; }` or `(a; b)`: a and b
        self.joint = THEN
        self.is_substituted = False  # in `$(...)`: its exit status decides nothing
        self.subshells: tuple[int, ...] = ()  # those around it, outermost first; a `cd` ends with its own


class _Document:
    """A here-document that starts at the next line."""

    def __init__(self, command: Command, last_line: str, *, is_indented: bool) -> None:
        self.command = command
        self.last_line = last_line
        self.is_indented = is_indented  # `<<-`


class _List:
    """The state of one list of commands: the whole line, or a substitution."""

    def __init__(self, closer: str, depth: int, outer: int) -> None:
        self.closer = closer
        self.depth = depth
        self.outer = outer  # how many subshells were open at its start
        self.command = Command()  # the one being read
        self.last: Command | None = None
        self.group_ended = False  # then the next separator joins the group's last command
        self.groups: list[int] = []  # for each open group, how many commands came before it


def split_commands(line: str) -> list[Command]:
    """Return the commands in lists, pipelines, subshells and substitutions. Comments and here-documents are text."""
    reader = _Reader(line)
    reader.read_list("", 0)
    return reader.commands


def unescaped(text: str) -> str:
    """Replace the usual backslash escapes, as `printf` and `$'...'` do."""
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)


def _redirect(command: Command, descriptor: str, sign: str, target: str) -> None:
    if sign == "<<<":
        command.input = f"{target}\n"
    elif sign == "<":
        command.reads.append(target)
    elif sign not in (">&", "<&"):
        command.writes.append(target)
        if sign.endswith(">>"):
            command.appends.add(target)
        if descriptor == "1":
            command.output_file = target


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.commands: list[Command] = []
        self.documents: list[_Document] = []
        self.subshells: list[int] = []  # where each open one starts

    def read_list(self, closer: str, depth: int) -> None:
        """Read commands up to the character that closes this substitution, or to the end."""
        state = _List(closer, depth, len(self.subshells))
        while self.at < len(self.text):
            char = self.text[self.at]
            if char == closer and (char == "`" or len(self.subshells) == state.outer):
                self.at += 1
                break
            if self._skip_filler() or self._read_redirection(state):
                continue
            if separator := self._sign(_SEPARATORS):
                self.at += len(separator)
                self._separate(state, separator)
            else:
                self._read_argument(state)
        self._finish(state, THEN)

    def _skip_filler(self) -> bool:
        """Pass over blanks, a comment or arithmetic, and return whether there was any."""
        start = self.at
        while self.text.startswith(_BLANKS, self.at):
            self.at += 2 if self.text[self.at] == "\\" else 1
        if self.at > start:
            return True
        if self._sees("#"):
            self._skip_to("\n")
            return True
        return self._skip_arithmetic()

    def _separate(self, state: _List, sign: str) -> None:
        joint = THEN if sign in "()" else _JOINTS.get(sign, sign)
        self._finish(state, joint)
        if sign == "(":
            self.subshells.append(self.at)
            state.groups.append(len(self.commands))
        elif sign == ")" and len(self.subshells) > state.outer:
            self.subshells.pop()
            self._end_group(state)
        elif sign == "\n":
            self._read_documents(state.depth)

    def _end_group(self, state: _List) -> None:
        state.group_ended = True
        if state.groups:
            start = state.groups.pop()
            state.command.members = self.commands[start : start + _MOST_MEMBERS]

    def _finish(self, state: _List, joint: str) -> None:
        command = state.command
        state.command = Command()
        if state.last and state.group_ended:
            state.last.joint = joint
        elif state.last and state.last.joint == PIPE:
            command.piped_from = state.last
        state.group_ended = False
        if command.words or command.writes or command.reads:
            command.joint = joint
            command.is_substituted = state.depth > 0
            command.subshells = tuple(self.subshells[:_DEEPEST])
            self.commands.append(command)
            state.last = command

    def _read_redirection(self, state: _List, descriptor: str = "1") -> bool:
        """Read a redirection or a process substitution, and return whether there was one."""
        if self._sees("<(", ">("):
            self._substitute(2, ")", state.depth)
            return True
        sign = self._sign(_REDIRECTIONS)
        if not sign:
            return False
        self.at += len(sign)
        while self._sees(" ", "\t"):
            self.at += 1
        is_escaped = self._sees("\\")
        target = self._read_word(state.closer, state.depth)
        if sign in ("<<", "<<-"):
            last_line = Quoted(target) if is_escaped else target
            self.documents.append(_Document(state.command, last_line, is_indented=sign == "<<-"))
        elif target:
            _redirect(state.command, descriptor, sign, target)
        return True

    def _read_argument(self, state: _List) -> None:
        word = self._read_word(state.closer, state.depth)
        words = state.command.words
        if word.isdigit() and self._sees("<", ">"):
            self._read_redirection(state, descriptor=word)
        elif word == "}" and not words:
            self._end_group(state)
        else:
            if word == "{" and not words:
                state.groups.append(len(self.commands))
            words.append(word)

    def _read_word(self, closer: str, depth: int) -> str:
        parts: list[str] = []
        is_quoted = False
        while self.at < len(self.text):
            if plain := self._read_until(_ENDS_PLAIN):
                parts.append(plain)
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
            if plain := self._read_until(_ENDS_PLAIN_IN_QUOTES):
                parts.append(plain)
            elif self._sees("\\") and not self._sees(*_ESCAPED_IN_QUOTES):
                parts.append("\\")
                self.at += 1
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
        text = self.text[start : self.at - 1]
        return unescaped(text) if has_escapes else text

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

    def _read_documents(self, depth: int) -> None:
        documents = self.documents
        self.documents = []
        for document in documents:
            text = self._read_document(document)
            document.command.input = text
            if not isinstance(document.last_line, Quoted):
                self._add_substitutions(text, depth)

    def _read_document(self, document: _Document) -> str:
        lines = []
        while self.at < len(self.text):
            start = self.at
            self._skip_to("\n")
            line = self.text[start : self.at].rstrip("\r")
            self.at += 1
            if document.is_indented:
                line = line.lstrip("\t")
            if line == document.last_line:
                break
            lines.append(f"{line}\n")
        return "".join(lines)

    def _add_substitutions(self, document: str, depth: int) -> None:
        """Add the commands in a here-document's `$(...)` and backticks, which run unless its end word is quoted."""
        if depth >= _DEEPEST_DOCUMENT or ("`" not in document and "$(" not in document):
            return
        reader = _Reader(document)
        reader.subshells = [*self.subshells[:_DEEPEST], self.at]
        specials = re.compile(r"\\|`|\$\(")
        while special := specials.search(document, reader.at):
            reader.at = special.start()
            reader._read_special(depth)
        self.commands += reader.commands

    def _read_until(self, stops: frozenset[str]) -> str:
        text = self.text
        start = end = self.at
        while end < len(text) and text[end] not in stops:
            end += 1
        self.at = end
        return text[start:end]

    def _sign(self, signs: tuple[str, ...]) -> str:
        """Return the first of the signs that stands here, if any."""
        if not self.text.startswith(signs, self.at):
            return ""
        return next(sign for sign in signs if self.text.startswith(sign, self.at))

    def _sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def _skip_to(self, char: str) -> None:
        found = self.text.find(char, self.at)
        self.at = len(self.text) if found < 0 else found
