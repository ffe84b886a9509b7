"""Browse, search and map the knowledge base in the terminal. `?` lists the keys.

Examples:
  chain browse
  chain browse why do the tests hang      start in Search
"""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace

from hub.cli.output import interactive
from hub.errors import Refused
from hub.home.paths import Home


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words to search for at once")


def run(home: Home, args: Namespace) -> None:
    # Textual draws on the standard error.
    if args.json or not (interactive() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        cause = "`chain browse` prints no JSON." if args.json else "`chain browse` needs a terminal."
        raise Refused("no_terminal", cause, "Use `chain search QUERY`, `chain learnings` or `chain graph`.")
    status = _browse(home, " ".join(args.query))
    # Python would wait for the threads, which may be minutes from having read or embedded a large source.
    # They write only to the cache, which goes on from where it was.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _browse(home: Home, query: str) -> int:
    from hub.cli.browse.library import Library
    from hub.cli.knowledge import late_bar
    from hub.home.projects import locate

    with late_bar("Indexing notes") as progress:
        library = Library(home, locate(home), progress)
    from hub.cli.browse.app import Browser

    # `main` looks for cycles seldom, and then for long enough to stall a key. Look often, and not among the modules.
    gc.freeze()
    gc.set_threshold(5_000)
    browser = Browser(library, query)
    try:
        browser.run()
    finally:
        library.close()
    return browser.return_code or 0
