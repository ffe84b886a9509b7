"""Runs a real client with an empty environment, a dummy key and no network but loopback.

Each client that can be run has a module of its name in `rigs/`, with a subclass of `Rig` named `ClientRig`.
"""

import contextlib
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from hub.clients.registry import CLIENTS
from tests.clients.scripted_model import PORT

TOOLS = Path(__file__).parents[2] / ".tools"
CLIENT_BIN = TOOLS / "clients" / "node_modules" / ".bin"
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy-key"
TURN_SECONDS = 200


def rigs():
    """Each client's kind of rig, by name."""
    names = [name for name in CLIENTS if Path(__file__).with_name("rigs").joinpath(f"{name}.py").exists()]
    return {name: importlib.import_module(f"tests.clients.rigs.{name}").ClientRig for name in names}


def having(attribute):
    """The names of the clients whose rig has this method or flag."""
    return [name for name, rig in rigs().items() if getattr(rig, attribute)]


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


@dataclass(frozen=True)
class Turn:
    requests: list[str]  # each request to the model, as JSON text
    output: str

    def times(self, text):
        """How often each request holds `text`."""
        return [request.count(text) for request in self.requests]


def isolation():
    """The words that put a command in a network namespace of its own."""
    flags, drop = ["--net"], []
    if os.geteuid() != 0:
        # Keep the caller's uid, and hold capabilities only long enough to bring loopback up.
        flags += ["--map-current-user", "--keep-caps"]
        drop = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]
    return ["unshare", *flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *drop]


def can_isolate():
    if not shutil.which("unshare", path=SYSTEM_PATH):
        return False
    return subprocess.run([*isolation(), "true"], env={"PATH": SYSTEM_PATH}, capture_output=True).returncode == 0


class Rig:
    """One client in one user's home folder. `chain` is not on its PATH, and CHAIN_HOME is not set."""

    # The client as its user has it before `chain setup`. Nothing here mentions Chain.
    files = None  # by path in the home folder
    variables = None
    command = ()
    resume = ("--continue",)
    prompt_flag = ("-p",)

    # Its tools.
    shell_tool = "bash"
    read_tool, write_tool, edit_tool = "read", "write", "edit"
    path_key, old_key, new_key = "file_path", "old_string", "new_string"
    mcp_prefix = "mcp__chain__"

    # Where clients differ in what a scenario can expect.
    model = ""  # as `chain config` names the client as a model, if its name is not enough
    tells_server_the_session = False
    shows_server_instructions = True
    reports_exit_status = True
    opens_subagents = True  # else their opening lessons come with the first result of a tool
    repeats_imports = False  # it loads a file again that another of its files imports
    has_prompt_commands = True
    shows_command_header = False
    compact = None  # a method that has it replace its last session's history with a summary
    delegate = None  # a method that gives the step which hands a prompt to a subagent

    def __init__(self, name, user_home, project):
        self.name, self.project = name, project
        self._scratch = user_home.parent / "rig"
        (self._scratch / "tmp").mkdir(parents=True, exist_ok=True)
        self._log = self._scratch / "requests.jsonl"
        self._log.touch()
        for file, text in (self.files or {}).items():
            (user_home / file).parent.mkdir(parents=True, exist_ok=True)
            (user_home / file).write_text(text)
        self.env = {
            "HOME": str(user_home),
            "PATH": f"{CLIENT_BIN}:{TOOLS / 'node' / 'bin'}:{SYSTEM_PATH}",
            "TMPDIR": str(self._scratch / "tmp"),
            "LANG": "C.UTF-8",
            **(self.variables or {}),
        }

    def turn(self, prompt, *steps, resume=False):
        return self.run([*self.command, *(self.resume if resume else []), *self.prompt_flag, prompt], steps)

    def watched_turn(self, prompt, *steps, until):
        """A turn whose output holds what hooks say to the user, of which `until` is the last."""
        return self.turn(prompt, *steps)

    def held_turn(self, prompt, *steps):
        """A turn in which a finish can be refused."""
        return self.turn(prompt, *steps)

    def command_turn(self, name, words, *steps):
        """A turn in which the user calls one of Chain's commands."""
        return self.turn(f"/chain:memory {words}" if name == "memory" else f"/{name} {words}", *steps)

    def run(self, argv, steps=()):
        """Run any command beside the scripted model, which gives `steps` and then says that it is done."""
        seen = len(self._requests())
        output = self._scratch / "output.txt"
        with (
            output.open("wb") as file,
            self.start(argv, steps, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as p,
        ):
            status = p.wait(TURN_SECONDS)
        assert status == 0, output.read_text()
        return Turn(self._requests()[seen:], output.read_text())

    @contextlib.contextmanager
    def start(self, argv, steps=(), **streams):
        script = self._scratch / "steps.json"
        script.write_text(json.dumps(list(steps)))
        model = [sys.executable, Path(__file__).with_name("scripted_model.py"), script, self._log]
        command = [*isolation(), *model, *argv]
        with subprocess.Popen(command, cwd=self.project, env=self.env, start_new_session=True, **streams) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def shell(self, command):
        return {"tool": self.shell_tool, "args": {"command": command}}

    def read(self, path):
        return self._file_call(self.read_tool, path)

    def write(self, path, line):
        return self._file_call(self.write_tool, path, content=f"{line}\n")

    def edit(self, path, old, new):
        """Replace one line."""
        return self._file_call(self.edit_tool, path, **{self.old_key: old, self.new_key: new})

    def mcp(self, tool, **arguments):
        return {"tool": self.mcp_prefix + tool, "args": arguments}

    def answer(self, value):
        """The step with which the model answers when Chain asks the client for JSON."""
        return {"text": json.dumps(value)}

    def _file_call(self, tool, path, **arguments):
        return {"tool": tool, "args": {self.path_key: str(self.project / path), **arguments}}

    def _requests(self):
        return self._log.read_text().splitlines()
