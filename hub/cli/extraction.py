"""Having a model read transcripts, in the terminal: consent, progress and the account of the run."""

import sys

from hub.cli.output import confirm, held_back_line, interactive, say, warn
from hub.cli.progress import progress_bar
from hub.home.paths import Home
from hub.home.text import counted
from hub.llm.models import Model, describe
from hub.pipeline.intake.extract.run import Extracted, extract
from hub.pipeline.intake.extract.unread import Unread, unread_turns
from hub.pipeline.intake.scan import Selection
from hub.store.database import open_store
from hub.transcripts.ledger import open_ledger

_AGAIN = "The same command goes on from here."


def gather(selection: Selection, *, most_calls: int | None, again: bool = False, dry_run: bool = False) -> Unread:
    with progress_bar("Collecting your turns") as progress:
        return unread_turns(selection, most_calls=most_calls, again=again, dry_run=dry_run, progress=progress)


def has_consent(home: Home, model: Model, unread: Unread, *, may_ask: bool, is_offer: bool = False) -> bool:
    """Say who gets what, and return whether the user agrees.

    Naming a model is consent; on a terminal its first run is confirmed as well.
    A model that Chain only offers needs a typed yes, each time.
    """
    recipient = describe(model)
    warn(unread.account(recipient))
    remark = f"consent {recipient}"
    with open_ledger(home) as ledger:
        is_first = ledger.remarked_at(remark) is None
    must_ask = is_offer or (is_first and may_ask and interactive())
    if must_ask and not confirm("Send them?", default=not is_offer):
        return False
    with open_ledger(home) as ledger:
        ledger.remark(remark)
    return True


def read_with(home: Home, model: Model, unread: Unread) -> Extracted:
    """Run the model. What went wrong goes to stderr, and never ends the command."""
    try:
        with open_store(home) as store, progress_bar(f"{model.name} is reading") as bar:
            result = extract(store, model, unread, progress=bar if sys.stderr.isatty() else _say_progress)
    except KeyboardInterrupt:
        warn(f"\nWhat the model has answered is kept. {_AGAIN}")
        raise
    for problem in result.problems():
        warn(problem)
    left = result.left + unread.beyond
    if left:
        warn(f"{counted(left, 'turn')} not read yet. {_AGAIN}")
    return result


def _say_progress(done: int, total: int) -> None:
    if done:
        warn(f"Read {done:,} of {counted(total, 'turn')}.")


def say_extracted(model: Model, result: Extracted) -> None:
    if not result.read:
        return
    repeats = sum("same_as" in finding.marks for finding in result.findings)
    found = counted(len(result.findings) - repeats, "new rule")
    if repeats:
        found += f" and {counted(repeats, 'repeat')}"
    say(f"✓ {model.name} read {counted(result.read, 'turn')} in {counted(result.calls, 'call')}, and found {found}.")
    if result.held_back:
        say(f"  {held_back_line(result.held_back)}")
