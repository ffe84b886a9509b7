"""A private PostgreSQL on a Unix socket, and the plugin that runs tests marked `both_databases` on it as well."""

import contextlib
import glob
import itertools
import os
import shutil
import subprocess
import tempfile

import pytest


def programs_folder():
    """Debian keeps the server's programs off the PATH."""
    on_path = shutil.which("initdb")
    found = [on_path] if on_path else sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    return os.path.dirname(os.path.realpath(found[-1])) if found else None


class Postgres:
    def __init__(self, folder, *, durable=False):
        self.folder, self._data = folder, os.path.join(folder, "data")
        self._options = f"-k {folder} -c listen_addresses= -c fsync={'on' if durable else 'off'}"
        self._options += " -c timezone=Pacific/Kiritimati"  # so that code which assumes UTC is found out
        self._numbers = itertools.count()
        self._user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}  # initdb refuses root
        if self._user:
            shutil.chown(folder, **self._user)
        self.run("initdb", "-D", self._data, "-U", "chain", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")

    def start(self):
        self.run("pg_ctl", "-D", self._data, "-o", self._options, "-l", f"{self.folder}/log", "-w", "start")

    def stop(self):
        """As a crash would: no connection is warned, and the next start recovers from the log."""
        if os.path.exists(os.path.join(self._data, "postmaster.pid")):
            self.run("pg_ctl", "-D", self._data, "-m", "immediate", "-w", "stop")

    def url(self, name):
        return f"postgresql://chain@/{name}?host={self.folder}"

    def sql(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    @contextlib.contextmanager
    def database(self):
        """The URL of a new, empty database."""
        name = f"hub_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        yield self.url(name)
        self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def run(self, program, *args):
        command = [os.path.join(programs_folder(), program), *args]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **self._user)
        assert done.returncode == 0, done.stdout + done.stderr


@contextlib.contextmanager
def running_postgres(*, durable=False):
    # Under /tmp, since a socket's path must be short and the server's user must be able to reach it.
    with tempfile.TemporaryDirectory(prefix="chain-pg-", dir="/tmp") as folder:
        server = Postgres(folder, durable=durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: runs on SQLite, and again on PostgreSQL")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        on_postgres = pytest.param("postgresql", marks=[pytest.mark.postgres, pytest.mark.slow])
        metafunc.parametrize("database", ["sqlite", on_postgres], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    from tests.conftest import need

    need(programs_folder(), "PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture(autouse=True)
def database(request, user_home, monkeypatch):
    """`sqlite` or `postgresql`: what every command and hub in this test uses."""
    kind = getattr(request, "param", "sqlite")
    if kind == "postgresql":
        monkeypatch.setenv("CHAIN_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return kind
