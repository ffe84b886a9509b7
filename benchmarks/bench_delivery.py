"""What hooks cost the agent, as multiples of `python -c pass`.

The learnings are one-line rules in a linked repository's memory: four in ten scoped to a folder or file, two to a
command, one to a symbol, one to all Python files and two unscoped. Each timed call is a new session's and delivers,
so it pays for the session's file and the log as well. The prompt hook has the embedding model, and starts its
background refresh, which ends before the next timing. Two homes are compared call by call, in turns.

A prompt with nothing left to deliver is timed in two more projects of that home, in sessions that have started.

For the checks, every tenth learning has one: a quarter of each kind, with content and step clauses on all Python
files among them. The expressions differ only in a number.
The calls are let through after their checks have run, but for the one that is refused. In that home every client in the
registry is timed too, before and after a command, on its own payloads.

The million deliveries are a year of log lines, rolled up as hooks have that done; the spool is then left nearly full.
"""

import json
import os
import random
import statistics
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import Figure, interpreter_starts, seconds
from hub.clients.registry import CLIENTS
from hub.delivery.log import ROLL_UP_BYTES, spool_file
from hub.delivery.table import publish
from hub.delivery.usage import open_usage, roll_up
from hub.home.clock import DAY, now
from tests.support.chain import Chain, make_repo
from tests.support.delivery import Agent, context_of, ids_in, memory_of, reply_in, stop_of, wait_for_refresh, write_note
from tests.support.fresh import fresh_chain

MANY = int(os.environ.get("CHAIN_BENCH_LEARNINGS", "10000"))
_SUBJECTS = "invoice cache queue token migration session report upload webhook schema search export coupon audit"
_RULES = (
    "Validate the {} before the {} is saved",
    "Never retry a {} without checking its {}",
    "Log every change to the {} together with the {}",
    "Write a test for the {} whenever the {} changes",
)
_COMMAND = "cd services/s1 && git status --short | head -5 && tool4 deploy --fast && sed -n 1,40p main.py"
# Its last line has the word that one content check looks for, so that an expression is run on all of it.
_CODE_100_KB = "".join(f"def step_{n}(order):\n    return order.total + {n}\n\n" for n in range(2050))
_CODE_100_KB += "orders.legacy_20(order)\n"
_PROMPT = "Add a retry when the webhook for an invoice fails"


def run(data: Path | None) -> Iterator[Figure]:
    with fresh_chain() as few_chain:
        few, _ = _furnished(few_chain, 100)
        with fresh_chain(model=True) as chain:
            many, _ = _furnished(chain, MANY)
            for name, payload in (("an edit", _edit), ("a command", _command)):
                assert ids_in(_reply(many, payload(many))["hookSpecificOutput"]["additionalContext"])
                yield Figure(f"tool hook on {name}, {MANY:,} learnings", _starts(many, payload), at_most=3)
                yield Figure("  against its time with 100", _ratio(many, few, payload), at_most=1.1)
            yield Figure("tool hook on a command that nothing matches", _starts(many, _idle), at_most=3)
            yield Figure("session-start hook", _starts(many, lambda agent: _fresh(agent, "start"), runs=11))
            assert ids_in(_reply(many, _prompt(many))["hookSpecificOutput"]["additionalContext"])
            yield Figure(f"prompt hook, {MANY:,} learnings", _starts(many, _prompt, runs=11), at_most=12)
            assert ids_in(context_of(_reply(many, _later_prompt(many))))
            yield Figure("  in a session that has had its opening", _starts(many, _later_prompt, runs=11), at_most=12)
            yield from _nothing_left_figures(chain)
        yield from _check_figures()
        with fresh_chain() as chain:
            busy, ids = _furnished(chain, 100)
            _log_a_year(chain, ids)
            size = sum(file.stat().st_size for file in Path(chain.home.state).glob("deliveries*"))
            yield Figure("delivery log after a million deliveries", size / 1e6, unit="MB")
            yield Figure("tool hook after a million deliveries, against none", _ratio(busy, few, _edit), at_most=1.5)
            yield Figure("prompt hook after them, against none", _ratio(busy, few, _prompt, 11), at_most=1.5)
            with open_usage(chain.home) as usage:
                assert sum(tally.delivered for tally in usage.tallies().values()) >= 1_000_000


def _nothing_left_figures(chain: Chain) -> Iterator[Figure]:
    bare = Agent(chain, _linked(chain, "blog"))
    publish(chain.home, vectors=True)
    assert not context_of(_reply(bare, _later_prompt(bare)))
    starts = _starts(bare, _later_prompt, runs=21)
    yield Figure(f"prompt hook in a project with no learnings, among {MANY:,} of another's", starts, at_most=3.5)

    served = _with_small_project(chain)

    def last_prompt(agent: Agent) -> str:
        """A prompt in a new session, which has had every learning that it has not loaded."""
        session = json.loads(_later_prompt(agent))["session_id"]
        reply = agent.send("after", session_id=session, tool_input={"command": "make deploy"})
        assert len(ids_in(context_of(reply))) == 3
        return str(agent.payload("prompt", session_id=session, prompt=_PROMPT))

    assert not context_of(_reply(served, last_prompt(served)))
    starts = _starts(served, last_prompt, runs=21)
    yield Figure("prompt hook once a project's 33 learnings are delivered or loaded", starts, at_most=3.5)


def _with_small_project(chain: Chain) -> Agent:
    """Ten learnings open a session, three come with a command, and twenty, half of them scoped, stand in AGENTS.md."""
    repo = _linked(chain, "wiki")
    folder = memory_of(chain, "wiki")
    summaries = [f"{_RULES[n % 4].format('webhook', 'invoice')} in wiki {n:02}" for n in range(33)]
    for summary in summaries[:10]:
        write_note(folder, summary)
    for summary in summaries[10:13]:
        write_note(folder, summary, commands=["make deploy"])
    for n, summary in enumerate(summaries[13:]):
        write_note(folder, summary, paths=["pages/**"] if n % 2 else [], line_in="AGENTS.md")
    (repo / "AGENTS.md").write_text("".join(f"- {summary}\n" for summary in summaries[13:]))
    publish(chain.home, vectors=True)
    return Agent(chain, repo)


def _linked(chain: Chain, name: str, files: dict[str, str] | None = None) -> Path:
    repo = make_repo(chain.user_home / name, files or {"README.md": name}, f"https://example.com/{name}.git")
    chain.run("memory", "init", cwd=repo)
    return repo


def _check_figures() -> Iterator[Figure]:
    with fresh_chain() as chain:
        agent, _ = _furnished(chain, MANY, with_checks=True)
        assert stop_of(_reply(agent, _refused(agent)))
        assert stop_of(_reply(agent, _write(agent, _CODE_100_KB + "legacy_20(order)\n")))
        assert not stop_of(_reply(agent, _write(agent)))
        assert stop_of(_reply(agent, _finish(agent)))
        calls = {
            "before an edit": _edit,
            "before a command": _command,
            "before a command that is refused": _refused,
            "after an edit that makes a step due": _edited,
            "after a command": _ran,
            "at a finish that is refused": _finish,
        }
        among = f"{MANY // 10:,} checks among {MANY:,} learnings"
        for name, payload in calls.items():
            yield Figure(f"hook {name}, {among}", _starts(agent, payload), at_most=3)
        yield Figure(f"hook before a 100 kB write, {among}", _starts(agent, _write), at_most=4)
        yield from _client_figures(agent)


def _client_figures(furnished: Agent) -> Iterator[Figure]:
    for name, client in CLIENTS.items():
        agent = Agent(furnished.chain, furnished.cwd, name)
        assert stop_of(_reply(agent, _refused(agent))), name
        assert ids_in(context_of(_reply(agent, _ran(agent)))), name
        for moment, payload in (("before", _command), ("after", _ran)):
            yield Figure(f"{client.title}: hook {moment} a command", _starts(agent, payload, runs=31), at_most=3)


def _clause(n: int) -> dict[str, object]:
    """The check of the nth learning, where n is a multiple of ten."""
    clauses: list[dict[str, object]] = [
        {"kind": "command", "commands": [f"git alias{n}", f"tool{n} deploy --force|-f"]},
        {"kind": "file", "paths": [f"services/s{n}/migrations/**"], "only": "existing"},
        {"kind": "content", "text": [rf"(?<![\w.])legacy_{n}\("], "paths": ["**/*.py"]},
        {"kind": "step", "commands": [f"make gen{n}"], "paths": ["**/*.py" if n < 100 else f"services/s{n}/**"]},
    ]
    return clauses[n // 10 % 4]


def _furnished(chain: Chain, count: int, *, with_checks: bool = False) -> tuple[Agent, list[str]]:
    code = "".join(f"def step_{n}(order):\n    return order.total + {n}\n\n" for n in range(100))
    repo = _linked(chain, "shop", {"services/s1/main.py": code})
    chance, folder, ids = random.Random(1), memory_of(chain), []
    for n in range(count):
        scopes: list[dict[str, list[str]]] = [
            *({"paths": [glob]} for glob in (f"services/s{n}/*.py", f"services/s{n}/**", f"**/file_{n}.py")),
            {"paths": [f"services/**/test_{n}_*.py"]},
            *({"commands": [pattern]} for pattern in (f"tool{n} deploy", f"git alias{n}")),
            {"symbols": [f"charge_{n}"]},
            {"paths": ["**/*.py"]},
            *({}, {}),
        ]
        summary = f"{chance.choice(_RULES).format(*chance.sample(_SUBJECTS.split(), 2))} in service {n}"
        check = {"check": (_clause(n),), "enforce": "pause"} if with_checks and n % 10 == 0 else {}
        ids.append(write_note(folder, summary, **scopes[n % 10], **check))
    publish(chain.home, vectors=True)
    return Agent(chain, repo), ids


def _log_a_year(chain: Chain, ids: list[str]) -> None:
    chance, started = random.Random(1), now() - 365 * DAY

    def lines(first: int, last: int) -> str:
        rows = (
            [int(started + n * 365 * DAY / 335_000), "delivered", chance.sample(ids, 3), f"{n // 7:036}", "pi", "", 400]
            for n in range(first, last)
        )
        return "".join(f"\n{json.dumps(row)}" for row in rows)

    for first in range(0, 334_000, 2000):
        Path(spool_file(chain.home)).write_text(lines(first, first + 2000))
        roll_up(chain.home)
    Path(spool_file(chain.home)).write_text(lines(334_000, 336_000)[: ROLL_UP_BYTES * 3 // 4])


def _fresh(agent: Agent, sample: str, **changes: object) -> str:
    return str(agent.payload(sample, session_id=str(uuid.uuid4()), **changes))


def _edit(agent: Agent, sample: str = "PreToolUse.Edit") -> str:
    edit = {"file_path": f"{agent.cwd}/services/s1/main.py", "old_string": "pay(x)", "new_string": "charge_6(x)"}
    return _fresh(agent, sample, tool_name="Edit", tool_input=edit)


def _edited(agent: Agent) -> str:
    return _edit(agent, "after")


def _write(agent: Agent, content: str = _CODE_100_KB) -> str:
    arguments = {"file_path": f"{agent.cwd}/services/s1/large.py", "content": content}
    return _fresh(agent, "PreToolUse.Write", tool_input=arguments)


def _refused(agent: Agent) -> str:
    return _fresh(agent, "before", tool_input={"command": "cd services && tool40 deploy -f"})


def _ran(agent: Agent) -> str:
    return _fresh(agent, "after", tool_input={"command": f"{_COMMAND} && make gen30"})


def _finish(agent: Agent) -> str:
    """The finish of a new session, in which an edit has made a step due."""
    edited = _edited(agent)
    _reply(agent, edited)
    return str(agent.payload("finish", session_id=json.loads(edited)["session_id"]))


def _command(agent: Agent) -> str:
    return _fresh(agent, "before", tool_input={"command": _COMMAND})


def _idle(agent: Agent) -> str:
    return _fresh(agent, "before", tool_input={"command": "git status"})


def _prompt(agent: Agent) -> str:
    return _fresh(agent, "prompt", prompt=_PROMPT)


def _later_prompt(agent: Agent) -> str:
    """A prompt in a new session that has started, so that the hook also looks whether its opening is complete."""
    session = str(uuid.uuid4())
    agent.send("start", session_id=session)
    return str(agent.payload("prompt", session_id=session, prompt=_PROMPT))


def _reply(agent: Agent, payload: str) -> dict:
    return dict(reply_in(agent.chain.spawn("hook", agent.client, stdin=payload).stdout))


def _starts(agent: Agent, payload: Callable[[Agent], str], runs: int = 61) -> float:
    prepared = []

    def prepare() -> None:
        prepared.append(payload(agent))
        wait_for_refresh(agent.chain)

    starts = interpreter_starts(agent.chain, ["hook", agent.client], runs=runs, stdin=prepared.pop, before=prepare)
    wait_for_refresh(agent.chain)
    return starts


def _ratio(one: Agent, other: Agent, payload: Callable[[Agent], str], runs: int = 61) -> float:
    def timed(agent: Agent) -> float:
        text = payload(agent)
        taken = seconds(lambda: _reply(agent, text))
        wait_for_refresh(agent.chain)
        return taken

    return statistics.median(timed(one) / timed(other) for _ in range(runs))
