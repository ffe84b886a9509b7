"""Drives the `chain` command."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from hub.cli.main import main
from hub.home.paths import Home

EXECUTABLE = str(Path(sys.executable).with_name("chain"))


class Chain:
    """`run` calls the command's entry point in this process, which is quick; `spawn` and `start` use real ones."""

    def __init__(self, user_home, root=None):
        self.user_home = Path(user_home)
        self.root = Path(root or self.user_home / "chain-hub")
        self.home = Home(self.root)
        self.env = {"HOME": str(self.user_home), "CHAIN_HOME": str(self.root)}

    def run(self, *args, cwd=None, stdin="", env=None, status=0):
        """Fails unless the command exits with `status`; None accepts any."""
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, self.env | (env or {})),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
            contextlib.chdir(cwd or self.user_home),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                code = main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        return _checked(subprocess.CompletedProcess(args, code, out.getvalue(), err.getvalue()), status)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def spawn(self, *args, cwd=None, stdin="", env=None, status=0):
        process = self.start(*args, cwd=cwd, env=env)
        out, err = process.communicate(stdin, timeout=200)
        return _checked(subprocess.CompletedProcess(args, process.returncode, out, err), status)

    def start(self, *args, cwd=None, env=None, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [EXECUTABLE, *map(str, args)],
            cwd=cwd or self.user_home,
            env=os.environ | self.env | (env or {}),
            encoding="utf-8",
            **pipes | options,
        )

    def capture(self, summary, *flags, event="correction", **options):
        return self.json("capture", "--event", event, f"--summary={summary}", *flags, **options)

    def propose(self, summary, *flags, **options):
        """Capture a lesson and return the proposal that cites it."""
        record = self.capture(summary, *flags, **options)
        options.pop("event", None)
        self.run("reflect", "--improve", **options)
        proposals = self.json("proposals", "--status", "all", **options)
        return next(row for row in proposals if any(item["id"] == record["id"] for item in row["evidence"]))

    def learn(self, summary, *flags, edit=(), **options):
        """Take a lesson round the loop, with `chain edit` flags if given, and return its applied proposal."""
        proposal = self.propose(summary, *flags, **options)
        options.pop("event", None)
        if edit:
            self.run("edit", proposal["id"], *edit, **options)
        self.run("approve", proposal["id"], "--confirm", "--apply", "--append", **options)
        return self.json("show", proposal["id"], **options)

    def queue(self, *lines):
        """Append to the inbox as another program would."""
        inbox = Path(self.home.inbox)
        inbox.parent.mkdir(parents=True, exist_ok=True)
        with inbox.open("a", encoding="utf-8") as file:
            file.writelines((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)


def _checked(result, status):
    assert status in (None, result.returncode), f"{result.args}: {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def git(root, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, *map(str, args)], cwd=root, capture_output=True, text=True, check=True)
    return done.stdout


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_repo(root, files=None, remote=None):
    """A git repository with one commit."""
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init")
    for name, text in (files or {"README.md": "# Readme\n"}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "-m", "Start")
    if remote:
        git(root, "remote", "add", "origin", remote)
    return root


def snapshot(folder, skip=()):
    """Every file under `folder` and its bytes, less those whose relative path starts with one of `skip`."""
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(tuple(skip))}
