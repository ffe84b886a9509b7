"""What a shell line really runs: each command, what stands behind its wrappers, and the scripts that it hands on."""

from itertools import pairwise

from hub.matching.joints import AND, OR, PIPE, THEN
from hub.matching.programs import program
from hub.matching.runners import launched, runs_its_input, script_argument
from hub.matching.shell import Command, split_commands

_KEYWORDS = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do"))
_POWERSHELLS = ("pwsh", "powershell")
_MOST_WRAPPERS = 8
_DEEPEST_SCRIPT = 3
_MOST_SETTINGS = 32
_LONGEST_PREFIX = 32


class Form:
    """One reading of a command: as it stands, or from behind a wrapper or a runner."""

    def __init__(self, words: list[str], runners: tuple[str, ...] = (), *, is_remote: bool = False) -> None:
        self.words = words
        self.runners = runners  # those that it stands behind, such as `uv run`
        self.is_remote = is_remote  # in a container, or on another host


class Run:
    """One command of a line."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.forms: list[Form] = []  # outermost first; none for a bare redirection or assignment
        self.around: list[list[str]] = []  # in `sudo sh -c 'npm ci'`, `npm ci` is also `sudo npm ci`
        self.settings: list[str] = []  # the `NAME=value` words that hold for it
        self.joint = command.joint  # `AND` wherever the next command runs only if this one passes
        self.is_substituted = command.is_substituted
        self.subshells = command.subshells
        self.piped_from: Run | None = None
        self.launcher: Run | None = None  # the shell whose script it is in
        self.input = command.input
        self.output: str | None = None  # what it prints, if that can be known
        self.folder = ""  # where it acts; `shell_call` fills it in

    @property
    def words(self) -> list[str]:
        """The innermost form's words."""
        return self.forms[-1].words if self.forms else []

    @property
    def text(self) -> str:
        """The command without its quotes and redirections, to show and to tell one breach from another."""
        start = preamble_length(self.command.words)
        settings = [word for word in self.command.words[:start] if is_setting(word)]
        return " ".join(settings + self.command.words[start:])


def read_runs(line: str, *, powershell: bool = False) -> list[Run]:
    """Return the line's commands in the order in which they run."""
    return _Script(None, 0, powershell=powershell).read(line)


def commands_run(line: str) -> list[Form]:
    """Return the line's simple commands. `sudo npm install` is there twice: as it stands, and as `npm install`."""
    return [form for run in read_runs(line) for form in run.forms]


def is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def preamble_length(words: list[str]) -> int:
    """Count the shell's keywords and the `NAME=value` words that stand before the program."""
    at = 2 if words[:1] == ["function"] else 0
    while at < len(words) and (words[at] in _KEYWORDS or is_setting(words[at])):
        at += 1
    return at


class _Script:
    """Reads one line, or the text that a shell on it is given."""

    def __init__(self, launcher: Run | None, depth: int, *, powershell: bool) -> None:
        self.launcher = launcher
        self.depth = depth
        self.is_powershell = powershell
        self.runs: dict[Command, Run] = {}
        self.exported = launcher.settings[-_MOST_SETTINGS:] if launcher else []
        self.saved: dict[str, str] = {}  # the text of each file that the line has written, which it may go on to run

    def read(self, text: str) -> list[Run]:
        if self.is_powershell:
            from hub.matching.powershell import as_posix

            text = as_posix(text)
        own = [self._run_of(command) for command in split_commands(text)]
        _settle_joints(own)
        found = []
        for run in own:
            found.append(run)
            found += self._script_runs(run, len(found))
        return found

    def _run_of(self, command: Command) -> Run:
        run = self.runs[command] = Run(command)
        run.settings = list(self.exported)
        outer = self.launcher.forms[-1] if self.launcher else Form([])
        _add_forms(run, Form(command.words, outer.runners, is_remote=outer.is_remote))
        if command.piped_from:
            run.piped_from = self.runs[command.piped_from]
            run.input = run.input or run.piped_from.output
        if self.is_powershell:
            from hub.matching.powershell import posix_command

            if translated := posix_command(run.words):
                run.forms.append(Form(translated[0]))
                run.input = translated[1] or run.input
        if run.words[:1] == ["export"]:
            run.settings += filter(is_setting, run.words)
            self.exported = run.settings[-_MOST_SETTINGS:]
        run.output = self._output(run)
        return run

    def _output(self, run: Run) -> str | None:
        if run.words:
            from hub.matching.printing import printed

            return printed(run.words, run.input)
        if not run.command.writes:
            return None
        members = [self.runs[member] for member in run.command.members]
        shown = [member for member in members if not member.command.output_file and member.joint != PIPE]
        outputs = [member.output for member in shown if member.output and not member.is_substituted]
        return "".join(outputs) if outputs or not members else None

    def _script_runs(self, run: Run, number: int) -> list[Run]:
        if run.command.output_file and run.output:
            self.saved[run.command.output_file.removeprefix("./")] = run.output
        if self.depth >= _DEEPEST_SCRIPT:
            return []
        text, is_powershell = self._script_of(run)
        if not text:
            return []
        inner = _Script(run, self.depth + 1, powershell=is_powershell).read(text)
        for each in inner:
            _place_within(each, run, number)
        if inner:
            inner[-1].joint = run.joint  # the shell's status is that of its last command
            run.joint = AND
        return inner

    def _script_of(self, run: Run) -> tuple[str | None, bool]:
        """Return the text that the command has a shell run, and whether that is PowerShell."""
        for number, form in enumerate(run.forms):
            if program(form.words[0]).lower() in _POWERSHELLS:
                from hub.matching.powershell import command_argument

                return command_argument(form.words), True
            if script := script_argument(form.words):
                del run.forms[number + 1 :]  # the script was taken for a program's name
                form.is_remote |= program(form.words[0]) == "ssh"
                return script, self.is_powershell and form.words[0] == "eval"
        if not run.words:
            return None, False
        if runs_its_input(run.words):
            run.forms[-1].is_remote |= program(run.words[0]) == "ssh"
            return run.input, False
        file = run.words[-1] if run.words[0] in ("source", ".") else run.words[0]
        text = self.saved.pop(file.removeprefix("./"), "")
        is_for_shell = file.endswith(".sh") or text.partition("\n")[0].endswith("sh")
        return (text if is_for_shell else None), False


def _add_forms(run: Run, form: Form) -> None:
    for _ in range(_MOST_WRAPPERS + 1):
        start = preamble_length(form.words)
        run.settings += filter(is_setting, form.words[:start])
        form.words = form.words[start:]
        if not form.words:
            return
        run.forms.append(form)
        launch = launched(form.words)
        if launch is None:
            return
        runners = (*form.runners, launch.runner) if launch.runner else form.runners
        form = Form(launch.words, runners, is_remote=form.is_remote or launch.is_remote)


def _place_within(run: Run, launcher: Run, number: int) -> None:
    run.launcher = run.launcher or launcher
    run.subshells = (*launcher.subshells, -number, *run.subshells)
    run.is_substituted |= launcher.is_substituted
    if not run.forms:
        return
    for form in launcher.forms:
        length = len(form.words) - len(launcher.words)
        if 0 < length <= _LONGEST_PREFIX:
            run.around.append(form.words[:length] + run.forms[0].words)


def _settle_joints(runs: list[Run]) -> None:
    """Mark as `AND` what has the same effect: `set -e`, `if a; then b`, and `a || exit 1; b`."""
    stops_on_error = False
    listed = [run for run in runs if not run.is_substituted]
    for run, following in pairwise(listed):
        stops_on_error |= _is_set_e(run.words)
        is_condition = following.command.words[:1] == ["then"] and "!" not in run.command.words[:2]
        if run.joint == THEN and (stops_on_error or is_condition):
            run.joint = AND
        elif run.joint == OR and following.words[:1] == ["exit"]:
            run.joint = following.joint = AND


def _is_set_e(words: list[str]) -> bool:
    return words[:1] == ["set"] and any(word.startswith("-") and "e" in word for word in words)
