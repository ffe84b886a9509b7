"""Save a SQLite hub to one file: its notes, assets, captures, settings and database. The hub may be running.

Left out are the cache, the token for a team hub, and notes that lie in repositories.

Examples:
  chain backup                    a dated file in this folder
  chain backup /backups/hub.tar.gz
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.team.backup import back_up


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default=".", metavar="FILE", help="a new file, or a folder for a dated one")


def run(home: Home, args: Namespace) -> None:
    with progress_bar("Saving") as progress:
        saved = back_up(home, args.file, progress)
    for name in saved.left_out:
        warn(f"{name} cannot be read, and was left out. It holds only counts and reminders.")
    if args.json:
        say_json(asdict(saved))
    else:
        say(f"✓ Saved {counted(saved.files, 'file')} to {with_tilde(saved.file)} ({saved.bytes / 1000:,.0f} kB).")
