"""Fetch the embedding model (23 MB) into the Hugging Face cache. Without it, Chain works on words alone.

Examples:
  chain model pull
  chain model status
"""

from argparse import ArgumentParser, Namespace

from hub.cli.knowledge import publish_changes
from hub.cli.output import say, say_json, warn
from hub.errors import Unavailable
from hub.home.paths import Home, with_tilde
from hub.knowledge.embedding import MODEL, load_embedder, model_folder


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("pull", help="fetch it, unless it is there", description=__doc__)
    actions.add_parser("status", help="say whether it is there")


def run(home: Home, args: Namespace) -> None:
    if args.action == "pull":
        ready = pull_or_warn(home)
        if ready:
            publish_changes(home, vectors=True)
    else:
        ready = load_embedder(home) is not None
    folder = model_folder(home) if ready else None
    if args.json:
        say_json({"model": MODEL, "ready": ready, "folder": folder})
    elif folder:
        say(f"✓ {MODEL} is ready in {with_tilde(folder)}.")
    elif args.action == "status":
        say("The embedding model is not here, so Chain works on words alone. `chain model pull` fetches it.")


def pull_or_warn(home: Home) -> bool:
    """Fetch the model, and return whether it is now there. A failure is only a warning."""
    from hub.cli.progress import progress_bar
    from hub.knowledge.model_download import pull_model

    try:
        with progress_bar("Fetching the embedding model") as progress:
            pull_model(home, progress)
    except Unavailable as error:
        warn(f"Warning: {error.cause}\n{error.remedy}")
        return False
    return True
