"""The command on a real pseudo-terminal."""

import io
import os

import pexpect
import pytest

from tests.support.chain import EXECUTABLE


@pytest.fixture
def terminal(chain):
    started = []

    def start(*args, cwd=None):
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        environment = inherited | chain.env | {"TERM": "xterm", "NO_COLOR": "1"}
        child = pexpect.spawn(EXECUTABLE, list(args), cwd=cwd, env=environment, encoding="utf-8", dimensions=(50, 200))
        child.timeout, child.delaybeforesend, child.logfile_read = 90, None, io.StringIO()
        started.append(child)
        return child

    yield start
    for child in started:
        child.close(force=True)


def answer(child, *exchanges):
    for shown, typed in exchanges:
        child.expect_exact(shown)
        child.send(typed)


def finish(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus
