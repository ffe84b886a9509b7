"""The few questions that Chain asks git. It never changes a repository."""

import os
import subprocess


def ask_git(root: str, *args: str, stdin: str = "", or_nothing: bool = False) -> str | None:
    """Git's answer, or None if there is no git, no repository or no match. With `or_nothing`, no match is empty."""
    # fsmonitor could name a program to run, and no setting inside a repository may.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", root, *args]
    try:
        done = subprocess.run(command, capture_output=True, input=os.fsencode(stdin), timeout=120, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode in (0, int(or_nothing)) else None


def project_files(root: str) -> list[str] | None:
    """The files that git tracks or would track, relative to the root. None outside git."""
    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if listed is None else listed.split("\0")[:-1]
