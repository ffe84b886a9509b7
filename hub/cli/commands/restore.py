"""Bring back a hub that `chain backup` saved. The backup is checked before the home is touched. Stop the hub first.

Examples:
  chain restore /backups/hub.tar.gz                  into a new or empty home
  chain restore /backups/hub.tar.gz --replace        set aside what is there
  chain restore hub.tar.gz --chain-home /tmp/trial   try a backup out
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json
from hub.cli.progress import progress_bar
from hub.delivery.table import publish
from hub.home import layout
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.team.restore import restore


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--replace", action="store_true", help="set aside what the home holds now")


def run(home: Home, args: Namespace) -> None:
    with progress_bar("Restoring") as progress:
        restored = restore(home, args.file, replace=args.replace, progress=progress)
        publish(home, progress=progress)
    if args.json:
        say_json(asdict(restored))
        return
    say(f"✓ Restored {counted(restored.files, 'file')} to {with_tilde(home.root)}, as of {restored.made_at}.")
    if restored.replaced:
        say(f"  What was there is now in {with_tilde(restored.replaced)}.")
    if os.path.exists(layout.REMOTE.path(home)):
        say("  A backup holds no token for the team hub: run `chain remote set URL` again.")
