"""Serve the review pages and the API, and process the inbox on a schedule. Ctrl-C stops it.

Examples:
  chain hub
  chain hub --port 8080 --no-open
  chain hub --demo     look around a sample week, in a throwaway home
"""

import os
import signal
import sys
import webbrowser
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import nullcontext, suppress

from hub.cli.output import interactive, say, say_json
from hub.home.paths import Home, with_tilde


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=2342, help="default: 2342; 0 takes any free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")
    parser.add_argument("--log", choices=("text", "json"), help="default: json if the hub has tokens, else text")
    parser.add_argument("--demo", action="store_true", help="use a throwaway home with sample data")


def run(home: Home, args: Namespace) -> None:
    from hub.server.access import needs_tokens
    from hub.server.app import create_app
    from hub.server.demo import demo_home
    from hub.server.heap import share_one_heap
    from hub.server.jobs import JOBS
    from hub.server.serve import listen, make_server, url_of

    share_one_heap()
    # uvicorn raises the signal again once it has shut down; by default that would kill us before we tidy up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with_tokens = not args.demo and needs_tokens(home)
    json_logs = args.log == "json" if args.log else with_tokens
    with listen(args.host, args.port, with_tokens=with_tokens) as listener, suppress(KeyboardInterrupt):
        url = url_of(listener)
        if not args.no_open and interactive() and _has_display():
            webbrowser.open(url)  # before the demo changes HOME; its request waits on the socket
        setting = demo_home() if args.demo else nullcontext((home, os.getcwd()))
        with setting as (served, folder):
            app = create_app(served, folder=folder, jobs=JOBS)
            server = make_server(app, json_logs=json_logs)
            if args.json:
                say_json({"url": url, "home": served.root})
            else:
                where = "a sample home that is thrown away afterwards" if args.demo else with_tilde(served.root)
                say(f"✓ Chain is at {url} ({where}). Ctrl-C stops it.")
            sys.stdout.flush()
            server.run([listener])


def _has_display() -> bool:
    """Return whether there is a display. Without one, `webbrowser` starts a text browser here and waits for it."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)
