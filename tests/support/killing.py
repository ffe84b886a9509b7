"""For each number N on stdin, runs `chain ARGS...` in a child that gets `kill -9` just before its Nth write.

A line may also be the JSON list [N, folder, environment, arguments], for a command of its own.
It answers with the child's exit status. Forking spares each run the imports.
"""

import json
import os
import signal
import sqlite3
import sys

from hub.cli.catalogue import load_command
from hub.cli.main import main


def before_write():
    global remaining
    remaining -= 1
    if remaining == 0:
        os.kill(os.getpid(), signal.SIGKILL)


def on_audit(event, arguments):
    if event in ("os.rename", "os.remove") and "/.chain-hub/cache/" not in str(arguments[0]):
        before_write()


def connect(database, *args, real=sqlite3.connect, **options):
    connection = real(database, *args, **options)
    if str(database).endswith("hub.db"):
        connection.set_trace_callback(lambda statement: statement == "COMMIT" and before_write())
    return connection


for name in ("review", "undo"):
    load_command(name)
for line in sys.stdin:
    if (child := os.fork()) == 0:
        order = json.loads(line)
        remaining, folder, environment, arguments = order if isinstance(order, list) else (order, ".", {}, sys.argv[1:])
        os.chdir(folder)
        os.environ.update(environment)
        sys.stdout = sys.stderr
        sys.addaudithook(on_audit)
        sqlite3.connect = sqlite3.dbapi2.connect = connect
        os._exit(main(arguments))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
