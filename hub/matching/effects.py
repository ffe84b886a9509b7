"""What a call does: the commands that it runs and the files that it touches."""

from __future__ import annotations

import os

from hub.matching.changes import Edit, FileChange, patch_changes
from hub.matching.programs import folders_entered, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from hub.matching.runs import Run

_PRINTERS = frozenset(("echo", "printf", "export", "which", "chain"))
_VIEWERS = frozenset(("cat", "head", "tail", "less", "more", "nl", "bat", "sed", "awk"))
_SCRIPT_FIRST = frozenset(("grep", "egrep", "rg", "ag", "sed", "awk", "jq", "chmod"))  # the first operand is not a file
_WRITE_ALL = frozenset(("rm", "rmdir", "unlink", "shred", "mv", "tee", "touch", "truncate", "chmod", "sqlite3"))
_WRITE_LAST = frozenset(("cp", "ln", "install", "rsync"))
_IN_PLACE = ("--in-place", "-i", "-pi", "-Ei", "-ri", "-ni")
_PATCHERS = frozenset(("apply_patch", "applypatch"))
# Only a line with one of these, or with a redirection, is worth importing `writers` for.
_SOMETIMES_WRITE = "sed perl ruby git find dd patch sponge curl wget sort unzip yq awk gawk plutil"
_MAY_WRITE = _WRITE_ALL | _WRITE_LAST | _PATCHERS | set(_SOMETIMES_WRITE.split())
_NO_PATHS = _PRINTERS | _PATCHERS | {"cd", "pushd", "popd"}
_LONGEST_PATH = 1024
_MOST_ROUNDS = 50
_UNKNOWN = "$()"  # what the shell reader leaves of a substitution


class CallEffects:
    """What one tool call does. Paths are absolute, and need not exist."""

    def __init__(self) -> None:
        self.line = ""  # the shell line, if it is one
        self.commands: list[list[str]] = []  # the words of each command that the line runs
        self.folders: list[str] = []  # where each of them runs
        self.viewed: list[str] = []  # files whose content the agent is about to see
        self.written: list[str] = []
        self.named: list[str] = []  # other words that may be paths
        self.text = ""  # where symbols may stand: the line, the edit or the patch
        self.runs: list[Run] = []  # the line's commands in order, each with its forms and its joint
        self.changes: list[FileChange] = []  # in order; unlike `written`, only what surely changes a file
        self.skill: str | None = None

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([*self.written, *self.viewed, *self.named]))

    def acting_in(self, holds: Callable[[str], bool]) -> CallEffects:
        """Return the call as one project sees it: commands whose folder it does not hold match no pattern."""
        from hub.matching.runs import Run

        call = CallEffects()
        vars(call).update(vars(self))
        call.runs = [run if holds(run.folder) else Run(run.command) for run in self.runs]
        return call


def write_call(path: str, content: str | None, cwd: str) -> CallEffects:
    """Return the effects of a tool that writes a whole file. `content` is None if it is not known."""
    return _tool_call([FileChange(path, content=content)], content or "", cwd)


def edit_call(path: str, edits: list[Edit], cwd: str) -> CallEffects:
    """Return the effects of a tool that replaces parts of a file."""
    text = "\n".join(f"{edit.old}\n{edit.new}" for edit in edits)
    return _tool_call([FileChange(path, edits=edits)], text, cwd)


def patch_call(patch: str, cwd: str) -> CallEffects:
    """Return the effects of an `apply_patch` text, which may change several files."""
    return _tool_call(patch_changes(patch), patch, cwd)


def _tool_call(changes: list[FileChange], text: str, cwd: str) -> CallEffects:
    call = CallEffects()
    call.text = text
    call.changes = [change for change in changes if change.path]
    for change in call.changes:
        change.path = absolute(change.path, cwd)
        change.source = change.source and absolute(change.source, cwd)
    call.written = list(dict.fromkeys(change.path for change in call.changes))
    return call


def patch_paths(patch: str, cwd: str) -> list[str]:
    return patch_call(patch, cwd).written


def shell_call(line: str, cwd: str, *, powershell: bool = False) -> CallEffects:
    """Return the effects of a shell line. PowerShell is read as far as its words allow."""
    from hub.matching.runs import read_runs  # the hook of an editing tool has no time for the shell's reader

    call = CallEffects()
    call.line = call.text = line
    call.runs = read_runs(line, powershell=powershell)
    shell = _Shell(cwd)
    for number, run in enumerate(call.runs):
        here = shell.enter(run)
        call.viewed += _resolved(run.command.reads, here)
        call.written += _resolved(run.command.writes, here)
        run.folder = shell.acting_folder(run, here)
        for form in run.forms:
            call.commands.append(form.words)
            call.folders.append(run.folder)
            if not form.is_remote:
                _add_paths(call, form.words, here)
        _add_changes(call, number, shell, here)
    if not call.written and any(program(words[0]) in _PATCHERS for words in call.commands):
        call.written = patch_paths(line, call.folders[-1])  # the patch may be in a variable or a substitution
    call.written = list(dict.fromkeys(call.written + [change.path for change in call.changes]))
    return call


class _Shell:
    """Follows a line's working folder and its variables."""

    def __init__(self, cwd: str) -> None:
        self._folders: dict[tuple[int, ...], tuple[str, str]] = {(): (cwd, cwd)}  # by subshell: present, and last
        self._variables: dict[str, str] = {}
        self._loops: dict[str, list[str]] = {}  # by variable: the words that a `for` gives it

    def enter(self, run: Run) -> str:
        """Return the folder in which the shell starts the command, and take in what the command changes."""
        shell = run.subshells
        while shell not in self._folders:
            shell = shell[:-1]
        here, last = self._folders[shell]
        name = program(run.words[0]) if run.words else ""
        if name in ("cd", "pushd", "popd"):
            target = run.words[-1] if len(run.words) > 1 else "~"
            goes_back = name == "popd" or target == "-"
            folder = last if goes_back else self._folder(target, here)
            self._folders[run.subshells] = folder, here
        elif name == "for" and run.words[2:3] == ["in"]:
            self._loops[run.words[1]] = run.words[3 : 3 + _MOST_ROUNDS]
        elif name in ("", "export"):
            for setting in run.settings:
                variable, _, value = setting.partition("=")
                self._loops.pop(variable, None)
                self._variables[variable] = self._expanded(value)[:_LONGEST_PATH]
        return here

    def acting_folder(self, run: Run, here: str) -> str:
        """Return the folder that the command acts on, which `git -C` and the like change."""
        entered = [folder for form in run.forms if not form.is_remote for folder in folders_entered(form.words)]
        for folder in dict.fromkeys(entered):
            here = self._folder(folder, here)
        return here

    def path(self, word: str, folder: str) -> str | None:
        """Return the absolute path for a word, or None if only running the line would tell."""
        if not 0 < len(word) <= _LONGEST_PATH or "\n" in word:
            return None
        word = self._expanded(word)
        path = absolute(word, folder)
        is_unset = word.startswith("$") and path == os.path.normpath(os.path.join(folder, word))
        return None if is_unset or _UNKNOWN in path else path

    def rounds(self, change: FileChange) -> list[FileChange]:
        """Return the change once for each word that a loop puts into its path, or else as it is."""
        parts = change.path.split("/")
        names = [part[1:].strip("{}") if part.startswith("$") else "" for part in parts]
        variable = next((name for name in names if name in self._loops), None)
        if variable is None:
            return [change]
        found = []
        for word in self._loops[variable]:
            each = FileChange("")
            vars(each).update(vars(change))
            each.path = "/".join(word if name == variable else part for name, part in zip(names, parts, strict=True))
            each.expands = True  # the loop's own words were expanded, even if the variable is quoted
            found.append(each)
        return found

    def _folder(self, word: str, here: str) -> str:
        folder = self.path(word, here) or os.path.join(here, _UNKNOWN)
        return folder[:_LONGEST_PATH]

    def _expanded(self, word: str) -> str:
        """Fill in a variable of this line at the start of a word."""
        first, slash, rest = word.partition("/")
        if not first.startswith("$"):
            return word
        return self._variables.get(first[1:].strip("{}"), first) + slash + rest


def _add_changes(call: CallEffects, number: int, shell: _Shell, here: str) -> None:
    run = call.runs[number]
    name = program(run.words[0]) if run.words else ""
    is_remote = run.launcher is not None and run.launcher.forms[-1].is_remote
    if is_remote or (not run.command.writes and name not in _MAY_WRITE):
        return
    from hub.matching.writers import run_changes

    for count, change in enumerate(run_changes(run)):
        folder = here if count < len(run.command.writes) else run.folder  # the shell itself opens a redirection
        for each in shell.rounds(change):
            path = shell.path(each.path, folder)
            if path is None or path.startswith("/dev/"):
                continue
            each.path = path
            each.source = each.source and shell.path(each.source, folder)
            each.run = number
            call.changes.append(each)


def absolute(path: str, cwd: str) -> str:
    path = path.replace("\0", "")
    if path.startswith("$"):
        path = os.path.expandvars(path.replace("$PWD", cwd, 1).replace("${PWD}", cwd, 1))
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(cwd, path))


def project_paths(paths: Iterable[str], root: str) -> list[str]:
    """Return the absolute paths that lie in the checkout, relative to it. A link counts under both its names."""
    prefix = os.path.join(root, "")
    spellings = []
    for path in paths:
        spellings += [path, os.path.realpath(path)]
    inside = [path.removeprefix(prefix) for path in spellings if path.startswith(prefix)]
    return list(dict.fromkeys(inside))


def _add_paths(call: CallEffects, words: list[str], cwd: str) -> None:
    name = program(words[0])
    if name in _NO_PATHS:
        return
    options, operands = _options_and_operands(name, words)
    written = _written_operands(name, options, operands)
    if written is not None:
        call.written += _resolved(written, cwd)
        if name in _WRITE_LAST:
            call.named += _resolved(operands[:-1], cwd)
    elif name in _VIEWERS:
        files = [word for word in operands if not word.isdigit()]
        call.viewed += _resolved(files, cwd)
    else:
        call.named += _resolved(_named_words(words[0], options, operands), cwd)


def _options_and_operands(name: str, words: list[str]) -> tuple[list[str], list[str]]:
    options = [word for word in words[1:] if word.startswith("-")]
    operands = [word for word in words[1:] if not word.startswith("-")]
    if name in _SCRIPT_FIRST:
        operands = operands[1:]
    return options, operands


def _written_operands(name: str, options: list[str], operands: list[str]) -> list[str] | None:
    """Return the operands that the program changes, or None if it is not one that changes files."""
    if name in _WRITE_ALL or _changes_in_place(name, options):
        return operands
    if name == "git" and operands[:1] in (["rm"], ["mv"]):
        return operands[1:]
    if name in _WRITE_LAST:
        return operands[-1:]
    if name == "dd":
        return [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    return None


def _changes_in_place(name: str, options: list[str]) -> bool:
    if name in ("sed", "perl", "ruby"):
        return any(option.startswith(_IN_PLACE) for option in options)
    return name == "find" and "-delete" in options


def _named_words(first: str, options: list[str], operands: list[str]) -> list[str]:
    """Return the words that may be paths, for a program that is not known to show or change files."""
    name = program(first)
    if name == "git" and operands[:1] == ["show"] and any(":" in word for word in operands):
        return [word.partition(":")[2] for word in operands]
    values = [option.partition("=")[2] for option in options]
    likely = _likely_paths([first, *operands, *values])
    return likely + operands if name in _SCRIPT_FIRST else likely


def _likely_paths(words: list[str]) -> list[str]:
    """Keep what looks like a path. In `npm run test` and `git commit -m "Fix a.py"`, nothing does."""
    names = [word.partition("::")[0] for word in words if "://" not in word]
    return [name for name in names if " " not in name and ("/" in name or "." in name)]


def _resolved(words: list[str], cwd: str) -> list[str]:
    return [absolute(word, cwd) for word in words if 0 < len(word) <= _LONGEST_PATH and "\n" not in word]
