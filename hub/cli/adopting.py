"""Adopting hand-written rules in the terminal, for `chain adopt` and `chain start`."""

from collections.abc import Sequence

from hub.cli.output import say, warn
from hub.cli.progress import progress_bar
from hub.clients.registry import EXAMPLE
from hub.home.projects import Place, Project
from hub.home.text import counted
from hub.llm.models import Model
from hub.pipeline.intake.adoption.proposing import Adoption, adopt
from hub.pipeline.proposals.activity import local_actor
from hub.store.database import Store


def adopt_with_progress(
    store: Store,
    project: Project,
    place: Place,
    model: Model | None,
    *,
    files: Sequence[str] = (),
    every: bool = False,
    most_calls: int | None = None,
) -> Adoption:
    """Propose the project's rules. What went wrong goes to stderr, and never ends the command."""
    label = f"{model.name} is reading your rules" if model else "Reading your rules"
    with progress_bar(label) as progress:
        result = adopt(
            store,
            project,
            actor=local_actor(),
            files=files,
            every=every,
            model=model,
            most_calls=most_calls,
            place=place,
            progress=progress,
        )
    for problem in result.problems:
        warn(problem)
    if model and result.asked:
        warn(f"{model.name} was asked for checks of {counted(result.asked, 'rule')}.")
    return result


def say_adoption(result: Adoption, model: Model | None) -> None:
    first, *rest = result.account()
    say(f"✓ {first}" if result.files else first)
    for line in rest:
        say(f"  {line}")
    if result.unasked:
        say("  `chain adopt` goes on from here.")
    if result.rules and model is None:
        say(f"  A model finds many more checks: chain adopt --with {EXAMPLE}")
