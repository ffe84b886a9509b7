"""Every file, folder and lock in the home, what its loss costs, and the order in which locks are taken.

`capture` and the hooks import this, so it holds plain data and touches no file.
"""

from __future__ import annotations

import os

from hub.home.files import Lock, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Home(Protocol):
        """What is needed of `paths.Home`, which is itself built from this list."""

        root: str
        cache: str


# What it costs to lose an entry. A backup leaves out secrets, caches and locks.
WORK = "what people wrote or decided, which only a backup brings back"
SETUP = "a choice made on this machine, which has to be made again"
MEMORY = "counts and reminders, so some work or message is repeated"
SECRET = "a credential, which has to be given again"
NOTHING = "nothing: it is made again when needed"

_STATE = ".chain-hub/state"
_CACHE = ".chain-hub/cache"

ENTRIES: list[Entry] = []


class Entry:
    """A file in the home. A `*` in its pattern makes it a family of files, each with a name."""

    def __init__(self, pattern: str, loss: str) -> None:
        self.pattern = pattern
        self.loss = loss
        ENTRIES.append(self)

    def relative(self, name: str = "") -> str:
        return self.pattern.replace("*", name)

    def path(self, home: Home, name: str = "") -> str:
        relative = self.relative(name)
        if relative.startswith(_CACHE):  # CHAIN_CACHE_DIR may have moved it
            return home.cache + relative.removeprefix(_CACHE)
        return os.path.join(home.root, relative)

    def names(self, home: Home) -> list[str]:
        """Return the sorted names that stand for the `*` among the files that exist."""
        folder, file = os.path.split(self.path(home, "*"))
        prefix, _, suffix = file.partition("*")
        files = names_in(folder, prefix, suffix)
        return [name.removeprefix(prefix).removesuffix(suffix) for name in files]


class Folder(Entry):
    """A folder whose files have no fixed names. What is said of it holds for all that is in it."""


class Group(Entry):
    """A folder whose files are listed one by one."""


class Database(Entry):
    """A SQLite file, beside which SQLite keeps files of its own while it is open."""


class LockFile(Entry):
    def __init__(self, pattern: str) -> None:
        super().__init__(pattern, NOTHING)

    def lock(self, home: Home, name: str = "", *, wait: bool = True) -> Lock:
        return Lock(self.path(home, name), wait=wait)


# Shared assets
GITIGNORE = Entry(".gitignore", SETUP)
SKILLS_REGISTRY = Entry("skills-registry.yaml", WORK)
CORE = Folder("core", WORK)
PROTECTED_REGISTRY = Entry("core/registry.yaml", WORK)
SKILLS = Folder("skills", WORK)
WORKFLOWS = Folder("workflows", WORK)
AGENTS = Folder("agents", WORK)
RULES = Folder("rules", WORK)

# Learnings and projects
LEARNINGS = Group("learnings", WORK)
NOTES = Folder("learnings/notes", WORK)
OVERLAYS = Folder("learnings/shared", WORK)
PROJECT_MEMORY = Group("memory", WORK)
WORKSPACES = Folder("memory/workspaces", WORK)
PROJECT = Entry("memory/workspaces/*/project.json", WORK)

# Captures, from the inbox to the archive
QUEUE = Group("learnings/queue", WORK)
INBOX = Entry("learnings/queue/inbox.jsonl", WORK)
BATCH = Entry("learnings/queue/batch-*.jsonl", WORK)
ARCHIVE = Group("learnings/archive", WORK)
ARCHIVED_BATCH = Entry("learnings/archive/inbox-*.jsonl", WORK)
REFLECTIONS = Group("learnings/drafts", WORK)
REFLECTION = Entry("learnings/drafts/distill-*.md", WORK)
ARCHIVED_REFLECTION = Entry("learnings/drafts/archive/distill-*.md", WORK)
CLEANUPS = Folder("learnings/cleanup", WORK)
DECISIONS = Folder("learnings/archive/decisions", WORK)
QUARANTINE = Group("learnings/quarantine", WORK)
UNREADABLE_LINES = Entry("learnings/quarantine/unreadable-*.jsonl", WORK)
CHAIN_HUB_PROPOSALS = Folder("learnings/improve", WORK)  # only read

# The hub
HUB = Group(".chain-hub", WORK)
SETTINGS = Entry(".chain-hub/hub-settings.json", WORK)
DATABASE = Database(".chain-hub/hub.db", WORK)
MOVED_DATABASE = Database(".chain-hub/hub.db.moved", WORK)
DAMAGED_DATABASE = Database(".chain-hub/hub.db.damaged-*", WORK)

# This machine's state
STATE = Group(_STATE, SETUP)
CHECKOUTS = Entry(f"{_STATE}/checkouts.json", SETUP)
SIGHTINGS = Entry(f"{_STATE}/sightings.json", SETUP)
SOURCES = Entry(f"{_STATE}/sources.json", SETUP)
SETUP_RECEIPTS = Entry(f"{_STATE}/setup.json", SETUP)
MODEL_RECORD = Entry(f"{_STATE}/model.json", SETUP)
MUTED = Entry(f"{_STATE}/muted.json", SETUP)
TOKENS_MARK = Entry(f"{_STATE}/needs-tokens", SETUP)
SCAN_LEDGER = Database(f"{_STATE}/scan.db", MEMORY)
WAITING_COUNT = Entry(f"{_STATE}/waiting.json", MEMORY)
NOTICES = Entry(f"{_STATE}/notices.json", MEMORY)
STALE_MARKS = Entry(f"{_STATE}/stale.json", MEMORY)
STALE_CHECKS = Entry(f"{_STATE}/stale-checks.json", MEMORY)
MOVED_CHECKS = Entry(f"{_STATE}/moved-checks.json", MEMORY)
HOOK_FAILURE = Entry(f"{_STATE}/hook-failure.json", MEMORY)
MODEL_FAILURE = Entry(f"{_STATE}/*-failure.json", MEMORY)  # by the model's job
JOB_STAMP = Entry(f"{_STATE}/schedule/*", MEMORY)
GUARDS = Database(f"{_STATE}/guards.db", MEMORY)
CHECKS_SEEN = Entry(f"{_STATE}/checks-seen.json", MEMORY)
CHECK_TIMEOUTS = Entry(f"{_STATE}/check-timeouts.json", MEMORY)
BASELINE = Database(f"{_STATE}/in-force.db", MEMORY)
LAPSES = Entry(f"{_STATE}/lapses.json", MEMORY)
HOOK_CRASH = Entry(f"{_STATE}/hook-crash.json", MEMORY)
DELIVERY_SPOOL = Entry(f"{_STATE}/deliveries.jsonl", MEMORY)
DELIVERY_BATCH = Entry(f"{_STATE}/deliveries.*.batch", MEMORY)
DELIVERY_COUNTS = Database(f"{_STATE}/deliveries.db", MEMORY)
DAMAGED_COUNTS = Database(f"{_STATE}/deliveries.db.damaged", MEMORY)
SESSIONS = Folder(f"{_STATE}/sessions", MEMORY)
ANNOUNCEMENTS = Folder(f"{_STATE}/announcements", MEMORY)
CALLERS = Folder(f"{_STATE}/callers", MEMORY)
CLIENTS_SEEN = Folder(f"{_STATE}/clients", MEMORY)
UNKNOWNS = Folder(f"{_STATE}/unknowns", MEMORY)

# Its link to a team hub
REMOTE = Entry(f"{_STATE}/remote.json", SETUP)
REMOTE_TOKEN = Entry(f"{_STATE}/remote-token", SECRET)
OUTBOX = Database(f"{_STATE}/team/outbox.db", MEMORY)
LAST_SYNC = Entry(f"{_STATE}/team/last-sync.json", MEMORY)
TEAM_NOTES = Folder(f"{_STATE}/team/notes", MEMORY)
ARRIVING_NOTE = Entry(f"{_STATE}/team/arriving", MEMORY)
UNPUBLISHED_MARK = Entry(f"{_STATE}/team/unpublished", MEMORY)

# Caches
CACHE = Group(_CACHE, NOTHING)
INDEX = Database(f"{_CACHE}/index.db", NOTHING)
GRAPH = Database(f"{_CACHE}/graph.db", NOTHING)
VECTORS = Database(f"{_CACHE}/vectors.db", NOTHING)
VECTOR_MATRIX = Entry(f"{_CACHE}/matrix-*.npy", NOTHING)
DELIVERY_TABLE = Database(f"{_CACHE}/delivery.db", NOTHING)
RULE_MATRIX = Entry(f"{_CACHE}/rules-*.vectors", NOTHING)
PREPARED_MODEL = Entry(f"{_CACHE}/model-*", NOTHING)
CONFLICTS = Entry(f"{_CACHE}/conflicts.json", NOTHING)
PUSHED_SOURCES = Entry(f"{_CACHE}/pushed-sources.json", NOTHING)  # so that the loss of the state is noticed
MCP_GREETING = Entry(f"{_CACHE}/mcp-greeting.json", NOTHING)

# What `chain restore` makes. A backup leaves both out, so that homes do not nest.
RESTORING = Folder(".chain-restoring-*", NOTHING)
REPLACED = Folder(".chain-replaced-*", WORK)

# Locks, outermost first: whoever holds one may wait only for those below it, so no two can deadlock.
# The files in SESSIONS, and the delivery spool and its batches, are also locked, each by itself.
RESTORE_LOCK = LockFile(".chain-restoring-*/lock")  # held by the restore that works in that folder
SETUP_LOCK = LockFile(f"{_STATE}/setup.lock")
JOB_LOCK = LockFile(f"{_STATE}/job-*.lock")
REFRESH_WAITING_LOCK = LockFile(f"{_STATE}/refresh/waiting-*.lock")
REFRESH_RUNNING_LOCK = LockFile(f"{_STATE}/refresh/running.lock")
EMBEDDING_LOCK = LockFile(f"{_STATE}/refresh/embedding.lock")
SYNC_LOCK = LockFile(f"{_STATE}/team/sync.lock")
EXTRACT_LOCK = LockFile(f"{_STATE}/extract.lock")
SCAN_LOCK = LockFile(f"{_STATE}/scan.lock")
RUN_LOCK = LockFile(f"{_STATE}/run.lock")
PIPELINE_LOCK = LockFile(f"{_STATE}/pipeline.lock")
TOKENS_LOCK = LockFile(f"{_STATE}/tokens.lock")
BATCH_LOCK = LockFile("learnings/queue/reflect.lock")  # for moving captures, so a capture never waits for a reflect
INBOX_LOCK = LockFile("learnings/queue/inbox.lock")  # for appending to the inbox, or renaming it
MIGRATE_LOCK = LockFile(f"{_STATE}/migrate.lock")
SOURCES_LOCK = LockFile(f"{_STATE}/sources.lock")
PROJECTS_LOCK = LockFile(f"{_STATE}/projects.lock")
SETTINGS_LOCK = LockFile(f"{_STATE}/settings.lock")
MUTED_LOCK = LockFile(f"{_STATE}/muted.lock")
BASELINE_LOCK = LockFile(f"{_STATE}/in-force.lock")
NOTICES_LOCK = LockFile(f"{_STATE}/notices.json.lock")
DELIVERIES_LOCK = LockFile(f"{_STATE}/deliveries.lock")
STALE_LOCK = LockFile(f"{_STATE}/stale.lock")
GRAPH_LOCK = LockFile(f"{_CACHE}/graph.db.lock")
INDEX_LOCK = LockFile(f"{_CACHE}/index.db.lock")
RECOVERY_LOCK = LockFile(f"{_CACHE}/*.db.lock")  # any other cache's, while it is discarded as damaged
CACHE_CREATION_LOCK = LockFile(f"{_CACHE}/*.db.create.lock")  # see `creation_lock`
BASELINE_CREATION_LOCK = LockFile(f"{_STATE}/in-force.db.*lock")

# What belongs to one machine, and so stays out of git.
UNSHARED = (DATABASE, STATE, CACHE, QUEUE)


def gitignore() -> str:
    lines = ["# These belong to one machine. Everything else in the home is fit to share."]
    for entry in UNSHARED:
        ending = "*" if isinstance(entry, Database) else "/"
        lines.append(f"/{entry.pattern}{ending}")
    return "\n".join(lines) + "\n"


def creation_lock(database: str) -> Lock:
    """Return the lock that is held while this disposable database is made or replaced."""
    return Lock(database + ".create.lock")
