"""Have the configured model turn a proposal into one specific rule. It stays a draft, beside your own words.

If the model cannot answer, the rule is worded locally and the reason is recorded.

Examples:
  chain config set modelOverrides.draftRule.model claude
  chain draft P-7k2m9q
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from shlex import join

from hub.cli.output import say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home.paths import Home
from hub.home.projects import locate
from hub.pipeline.proposals.activity import local_actor
from hub.pipeline.review.rewording import draft_proposal
from hub.pipeline.review.showing import own_words_label
from hub.store.database import open_store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal")


def run(home: Home, args: Namespace) -> None:
    with open_store(home) as store, progress_bar("Drafting"):
        view = draft_proposal(store, args.id, actor=local_actor(), place=locate(home))
    if fallback := view.drafting["fallback"]:
        warn(f"Fell back to local judgement. {fallback}")
    if args.json:
        say_json(asdict(view))
        return
    model = view.drafting.get("model")
    say(f"{view.id}, worded {f'by {model}' if model else 'locally'} ({view.risk_level} risk)")
    scope = view.suggested_scope
    named = (("--path", scope.paths), ("--command", scope.commands), ("--symbol", scope.symbols))
    flags = [word for flag, values in named for value in values for word in (flag, value)]
    rows = {
        own_words_label(view): view.own_words,
        "Rule": view.summary + (" (not a rule yet: reword it with `chain edit`)" if view.needs_rewording else ""),
        "Why": view.rationale if model else "",
        "To scope it": join(["chain", "edit", view.id, *flags]) if flags else "",
    }
    for label, text in rows.items():
        if text:
            say(f"  {label:<13}{text}")
    say(f"Nothing is written yet. Next: chain review, or chain approve {view.id}")
