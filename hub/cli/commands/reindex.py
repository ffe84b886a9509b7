"""Rebuild the search index from the notes. It follows them by itself, so this is seldom needed.

Vectors are kept by their text, so only new or changed notes are embedded. Those of other texts are dropped.

Examples:
  chain reindex
  chain reindex --bm25      the word index alone
"""

from argparse import ArgumentParser, Namespace

from hub.cli.knowledge import late_bar, publish_changes
from hub.cli.output import say, say_json
from hub.errors import Unavailable
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.knowledge.embedding import model_folder
from hub.knowledge.index import discard_index, open_index
from hub.knowledge.problems import find_problems


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--bm25", action="store_true", help="leave the vectors to the first search that needs them")


def run(home: Home, args: Namespace) -> None:
    try:
        discard_index(home)
    except OSError as error:
        cause = f"The index in {home.cache} cannot be written: {error.strerror}."
        raise Unavailable("cache_unwritable", cause, "Set CHAIN_CACHE_DIR to a folder that can.") from None
    with late_bar("Indexing notes") as progress, open_index(home, place=locate(home), progress=progress) as index:
        notes = sum(index.sizes().values())
        problems = len(find_problems(index, unreadable_only=True))
    embedded = not args.bm25 and model_folder(home) is not None
    if embedded:
        from hub.knowledge.vectors import embed_notes, prune_vectors

        with late_bar("Embedding notes") as progress, open_index(home, place=locate(home), refresh=False) as index:
            embed_notes(index, progress)
            prune_vectors(index)
    publish_changes(home, [], vectors=embedded)
    if args.json:
        say_json({"notes": notes, "problems": problems, "vectors": embedded})
        return
    how = "" if embedded else ", by words alone"
    say(f"✓ Indexed {counted(notes, 'note')}{how}.")
    if problems:
        say(f"  {counted(problems, 'file')} could not be read in full; `chain validate` says why.")
