"""The embedding model as the cache keeps it for a prompt hook, which embeds a few texts and exits.

Loading the published files takes thirty times as long as embedding a prompt: the graph is parsed and optimised, and the
tokenizer indexes its whole vocabulary. So the optimised graph is kept in a form that maps into memory, and each text
gets a tokenizer with only the pieces that it could use. The vectors are the same.
"""

import binascii
import functools
import os
from typing import TYPE_CHECKING

from hub.home import layout
from hub.home.files import read_bytes, remove, replace_atomically
from hub.home.paths import Home
from hub.knowledge import embedding
from hub.knowledge.embedding import WEIGHTS, Embedder, embedder_in, model_folder
from hub.knowledge.lean_imports import import_lean
from hub.knowledge.vocabulary import Vocabulary, packed

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_FORMAT = 2  # raise it with any change to what the files hold
_GRAPH, _VOCABULARY = ".ort", ".vocabulary"
_CHECKSUM_BYTES = 4
_PROBE = "Don't re-run `make migrate_db` on the café's 2 replicas."


def prompt_embedder(home: Home) -> Embedder | None:
    """Load the prepared model, or else the published one. Return None if neither loads. It writes nothing."""
    folder = model_folder(home)
    if folder is None:
        return None
    import_lean()
    try:
        return _loaded(layout.PREPARED_MODEL.path(home, _name(folder)))
    except Exception:  # onnxruntime and tokenizers raise bare Exceptions for a missing or damaged file
        return embedder_in(folder)


def prepare_model(home: Home) -> None:
    """Write the prepared model unless it is there and whole. It only saves time, so a failure is passed over."""
    folder = model_folder(home)
    if folder is None or not os.access(home.cache, os.W_OK):
        return
    try:
        name = _name(folder)
        stem = layout.PREPARED_MODEL.path(home, name)
        if _is_whole(stem + _GRAPH) and _is_whole(stem + _VOCABULARY):
            return
        for other in layout.PREPARED_MODEL.names(home):
            remove(layout.PREPARED_MODEL.path(home, other))
        _write(folder, stem)
    except Exception:
        return


def _name(folder: str) -> str:
    """Name the files after all that they depend on: an optimised graph suits one runtime and one kind of processor."""
    revision = os.path.basename(folder)
    basis = (_FORMAT, revision, WEIGHTS, embedding.runtime().__version__, os.uname().machine)
    return f"{binascii.crc32(ascii(basis).encode()):08x}"


@functools.lru_cache(maxsize=1)
def _loaded(stem: str) -> Embedder:
    vocabulary = Vocabulary(_unsealed(stem + _VOCABULARY))
    return Embedder(vocabulary.encode, _mapped_session(stem + _GRAPH))


def _mapped_session(file: str) -> "InferenceSession":
    """Open an optimised graph without reading its weights. A runtime too old for an option passes over it."""
    options = embedding.session_options()
    options.graph_optimization_level = embedding.runtime().GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.use_memory_mapped_ort_model", "1")
    options.add_session_config_entry("session.use_ort_model_bytes_for_initializers", "1")
    options.add_session_config_entry("session.disable_prepacking", "1")  # it pays only from the tenth text on
    return embedding.open_session(file, options)


def _write(folder: str, stem: str) -> None:
    """Write both files, if they give the vector that the published ones give."""
    import tempfile

    tokenizer = embedding.read_tokenizer(folder)
    vocabulary = packed(tokenizer)
    with tempfile.TemporaryDirectory(prefix="chain-") as scratch:
        file = os.path.join(scratch, f"model{_GRAPH}")
        options = embedding.session_options()
        # The level above this one lays weights out for the very processor, and a cache may be shared.
        options.graph_optimization_level = embedding.runtime().GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = file
        published = Embedder(tokenizer.encode, embedding.open_session(os.path.join(folder, WEIGHTS), options))
        prepared = Embedder(Vocabulary(vocabulary).encode, _mapped_session(file))
        if abs(prepared.embed([_PROBE]) - published.embed([_PROBE])).max() < 1e-6:
            replace_atomically(stem + _GRAPH, _sealed(read_bytes(file) or b""))
            replace_atomically(stem + _VOCABULARY, _sealed(vocabulary))


def _sealed(content: bytes) -> bytes:
    """Append a checksum, since damaged weights would load and give wrong vectors. The runtime does not read so far."""
    return content + binascii.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _unsealed(file: str) -> bytes:
    return (read_bytes(file) or b"")[:-_CHECKSUM_BYTES]


def _is_whole(file: str) -> bool:
    sealed = memoryview(read_bytes(file) or b"")
    content, checksum = sealed[:-_CHECKSUM_BYTES], sealed[-_CHECKSUM_BYTES:]
    return bool(content) and binascii.crc32(content) == int.from_bytes(checksum)
