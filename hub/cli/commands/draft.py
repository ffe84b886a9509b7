"""Have the configured model turn a proposal into one specific rule. It stays pending, beside your own words.

If the model cannot answer, the rule is worded locally and the reason is recorded. It also looks for a check.
Given a learning's id, it only does that, and proposes what it finds.

Examples:
  chain config set modelOverrides.draftRule.model claude
  chain draft P-7k2m9q
  chain draft L-4f8a
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from shlex import join

from hub.cli.output import say, say_facts, say_json, warn
from hub.cli.progress import progress_bar
from hub.cli.proposals import say_checks, say_proposal, scope_flags
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.intake.drafting import draft_proposal
from hub.pipeline.intake.own_checks import propose_check
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.showing import own_words_label
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal, or a learning")


def run(home: Home, args: Namespace) -> None:
    if args.id.upper().startswith("L-"):
        _suggest_check(home, args)
    else:
        _reword(home, args)


def _suggest_check(home: Home, args: Namespace) -> None:
    with open_store(home) as store, progress_bar("Looking for a check"):
        view = propose_check(store, args.id, locate(home))
    if args.json:
        say_json(asdict(view))
    else:
        say_proposal(view, diff=False)
        say("\nNothing is written yet.")


def _reword(home: Home, args: Namespace) -> None:
    with open_store(home) as store, progress_bar("Rewording"):
        view = draft_proposal(store, args.id, actor=local_actor(), place=locate(home))
    if fallback := view.drafting["fallback"]:
        warn(f"Fell back to local judgement. {fallback}")
    if args.json:
        say_json(asdict(view))
        return
    model = view.drafting.get("model")
    how = f"by {model}" if model else "locally"
    say(f"{view.id}, worded {how} ({view.risk_level} risk)")
    rule = view.summary
    if view.needs_rewording:
        rule += " (not a rule yet: reword it with `chain edit`)"
    flags = " ".join(join(flag) for flag in scope_flags(view.suggested_scope))
    facts = {
        own_words_label(view): view.own_words,
        "Rule": rule,
        "Why": view.rationale if model else "",
        "To scope it": f"chain edit {view.id} {flags}" if flags else "",
    }
    say_facts(facts)
    say_checks(view)
    say(f"Nothing is written yet. Next: chain review, or chain approve {view.id}")
