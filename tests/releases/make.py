"""Adds a small home and repository written by this version: `python -m tests.releases.make`."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hub import __version__
from tests.support.chain import Chain, make_repo

LISTINGS = {"proposals": ("--status", "all"), "learnings": ("--status", "all"), "inbox": (), "token": ("list",)}
PLACEHOLDER = "/home/dev"


def fill(chain, shop):
    chain.run("init", "--no-model")
    chain.run("config", "set", "delivery.maxPerCall", "4")
    chain.run("memory", "init", cwd=shop)
    chain.learn("Freeze the clock in invoice tests", "--skill", "testing")
    chain.learn("Freeze the clock in invoice tests")
    chain.learn("Show the diff before asking", "--skill", "hub-gardener")
    chain.learn("Prices are in cents, café included", cwd=shop)
    chain.learn("Version every route", edit=("--destination", "repo"), cwd=shop)
    guard = chain.learn("Use pnpm, never npm", "--command", "npm install", edit=("--enforce", "block"), cwd=shop)
    chain.run("vote", guard["learning_id"], "--task", "T-1", cwd=shop)
    chain.run("recall", "--command", "npm install", "--session", "first", cwd=shop)
    old = chain.learn("Always serve on port 8080", "--skill", "deploy")
    new = chain.propose("Always serve on port 9090", "--skill", "deploy")
    chain.run("approve", new["id"], "--confirm", "--apply", "--update", old["learning_id"])
    chain.run("retire", chain.learn("Deploy on Fridays only")["learning_id"])
    chain.run("reject", chain.propose("Squash every commit")["id"], "not here")
    chain.run("approve", chain.propose("Link to routes, not files", "--repo", "docs-site")["id"], "--confirm")
    chain.propose("Name each fixture after its state", "--skill", "testing")
    chain.queue({"summary": "Session ended"}, "{torn")
    chain.run("inbox", "--clean-up")
    chain.capture("Tag each release")
    chain.run("token", "create", "laptop", "--role", "agent")


def main():
    target = Path(__file__).with_name(__version__)
    with tempfile.TemporaryDirectory() as folder:
        chain = Chain(Path(folder).resolve())
        chain.env |= {"HF_HOME": folder, "LOGNAME": "dev"}
        shop = make_repo(chain.user_home / "shop", remote="https://example.com/team/shop.git")
        fill(chain, shop)
        files = {"expected.json": json.dumps({name: chain.json(name, *flags) for name, flags in LISTINGS.items()})}
        shutil.rmtree(chain.home.cache)
        for path in chain.user_home.rglob("*"):
            name = path.relative_to(chain.user_home).as_posix()
            if path.suffix == ".db":  # as SQL, so that it can be read in a diff
                with closing(sqlite3.connect(path)) as database:
                    (version,) = database.execute("PRAGMA user_version").fetchone()
                    files[f"{name}.sql"] = "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"])
            elif path.is_file() and not path.name.endswith((".lock", "-wal", "-shm")) and "/.git/" not in name:
                files[name.replace(".gitignore", "gitignore")] = path.read_text("utf-8")
        for name, text in files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_text(text.replace(str(chain.user_home), PLACEHOLDER), "utf-8")


if __name__ == "__main__":
    main()
