"""What `chain doctor` says about the model, the index and the sources."""

from hub.errors import HubError
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home
from hub.home.text import counted
from hub.knowledge.embedding import MODEL, load_embedder
from hub.knowledge.index import open_index


def knowledge_checks(home: Home) -> list[Diagnosis]:
    if load_embedder(home):
        model = Diagnosis("embedding model", "ok", MODEL)
    else:
        detail = "It is not here, so search and delivery work on words alone."
        model = Diagnosis("embedding model", "warning", detail, "Run `chain model pull`.")
    return [model, _index_check(home)]


def _index_check(home: Home) -> Diagnosis:
    try:
        with open_index(home) as index:
            notes = counted(sum(index.sizes().values()), "note")
            if index.in_memory:
                detail = f"{home.cache} cannot be written, so each command indexes afresh."
                return Diagnosis("index", "warning", detail, "Set CHAIN_CACHE_DIR to a folder that can.")
            if problems := index.problems():
                return Diagnosis(
                    "index", "warning", f"{notes}, {counted(len(problems), 'problem')}.", "Run `chain validate`."
                )
    except HubError as error:
        return Diagnosis("index", "error", error.cause, error.remedy)
    return Diagnosis("index", "ok", notes)
