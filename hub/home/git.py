"""The few questions that Chain asks git. It never changes a repository."""

import os
import subprocess

# Git's defaults, for each setting that would change what Chain's questions do or print.
PLAIN_SETTINGS = (
    "core.fsmonitor=false",  # it could name a program to run, and no setting inside a repository may
    "submodule.recurse=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
    "diff.relative=false",
    f"diff.orderFile={os.devnull}",
    "grep.fullName=false",
)
# A git hook or alias that runs Chain hands these on. They would point git at another repository, or bend its paths.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_DIFF_OPTS"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)


def ask_git(root: str, *args: str, stdin: str = "", or_nothing: bool = False) -> str | None:
    """Return git's answer, or None if there is no git, repository or match. `or_nothing` makes no match empty."""
    command = ["git", "--no-optional-locks", "-C", root]
    for setting in PLAIN_SETTINGS:
        command += ["-c", setting]
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    given = os.fsencode(stdin)
    try:
        done = subprocess.run(
            [*command, *args], capture_output=True, input=given, env=environment, timeout=120, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    answered = done.returncode == 0 or (or_nothing and done.returncode == 1)
    return os.fsdecode(done.stdout) if answered else None


def project_files(root: str) -> list[str] | None:
    """Return the files that git tracks or would track, relative to the root. None outside git."""
    listed = ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if listed is None else listed.split("\0")[:-1]
