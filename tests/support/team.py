"""A team in a test: hubs as real processes, a balancer before them, and laptops."""

import contextlib
import itertools
import json
import select
import shutil
import socket
import socketserver
import ssl
import threading
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen, run

from hub.home.ids import new_id
from tests.support.chain import Chain, make_repo

SHOP = "git@git.example.com:Acme/shop.git"
SHOP_KEY = "git.example.com/acme/shop"


def make_token(chain, name, role):
    return chain.json("token", "create", name, "--role", role)["token"]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def inbox_line(summary, **fields):
    line = {"id": new_id("C"), "ts": "2026-03-02T09:14:00.000Z", "event": "correction", "skill_slug": ""}
    return line | {"summary": summary, **fields}


def make_laptop(folder, url, token, *, clone="shop", remote=SHOP, share=()):
    """Another user's home, with a linked clone of the shop as `.repo`. It never sees the hub's database."""
    folder.mkdir(parents=True)
    laptop = Chain(folder)
    laptop.env["CHAIN_DATABASE_URL"] = ""
    laptop.repo = make_repo(folder / clone, remote=remote)
    laptop.run("memory", "init", cwd=laptop.repo)
    laptop.run("remote", "set", url, env={"CHAIN_TOKEN": token})
    for what in share:
        laptop.run("remote", "share", what)
    return laptop


@dataclass
class Replica:
    process: Popen
    url: str
    log: Path

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])


@contextlib.contextmanager
def replicas(chain, folder, count=1, env=lambda number: {}):
    """Hubs that start at the same moment, each with a cache of its own and its stderr in a file."""
    started = []
    try:
        for number in range(count):
            log = folder / f"replica-{number}.log"
            own = {"CHAIN_CACHE_DIR": str(folder / f"cache-{number}")} | env(number)
            with log.open("w") as errors:
                process = chain.start("hub", "--port", 0, "--no-open", "--json", env=own, stderr=errors)
            started.append(Replica(process, "", log))
        for replica in started:
            said = "".join(itertools.takewhile(lambda line: line != "}\n", replica.process.stdout))
            assert said, replica.log.read_text()
            replica.url = json.loads(said + "}")["url"]
        yield started
    finally:
        for replica in started:
            replica.process.kill()
            replica.process.communicate()


@contextlib.contextmanager
def balancer(ports, tls=None):
    """The port of a TCP proxy that takes these in turn and passes over any that is down. `tls` is an SSLContext."""
    turns = itertools.count()

    def secured(connection):
        return tls.wrap_socket(connection, server_side=True) if tls else connection

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            first = next(turns)
            for step in range(len(ports)):
                try:
                    inner = socket.create_connection(("127.0.0.1", ports[(first + step) % len(ports)]))
                except OSError:
                    continue
                with inner, contextlib.suppress(OSError), secured(self.request) as outer:
                    _relay(outer, inner)
                return

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with Server(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextlib.contextmanager
def tls_proxy(chain, ports, folder):
    """The https address of a proxy before these hubs, which is set as their own. It writes `cert.pem` in `folder`."""
    from tests.conftest import need

    need(shutil.which("openssl"), "openssl is not installed")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 2"
    name = "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    run(["openssl", *make.split(), *name.split()], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    with balancer(ports, tls) as port:
        chain.run("config", "set", "team.publicUrl", f"https://127.0.0.1:{port}")
        yield f"https://127.0.0.1:{port}"


def _relay(one, other):
    for end in (one, other):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        for end in select.select([one, other], [], [])[0]:
            if not (data := end.recv(65536)):
                return
            (other if end is one else one).sendall(data)
