"""The few questions that Chain asks git. It never changes a repository."""

import os
import subprocess


def ask_git(root: str, *args: str, stdin: str = "", or_nothing: bool = False) -> str | None:
    """Return git's answer, or None if there is no git, repository or match. `or_nothing` makes no match empty."""
    # fsmonitor could name a program to run, and no setting inside a repository may.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", root, *args]
    try:
        done = subprocess.run(command, capture_output=True, input=os.fsencode(stdin), timeout=120, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    answered = done.returncode == 0 or (or_nothing and done.returncode == 1)
    return os.fsdecode(done.stdout) if answered else None


def project_files(root: str) -> list[str] | None:
    """Return the files that git tracks or would track, relative to the root. None outside git."""
    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if listed is None else listed.split("\0")[:-1]
