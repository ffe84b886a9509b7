"""The embedding model: where it is, and running it. Nothing here touches the network."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from hub.home import layout
from hub.home.files import read_disposable
from hub.home.paths import Home
from hub.home.text import storable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Encoding, Tokenizer

    Matrix = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
# The 8-bit weights are a quarter of the download, and load fast enough for a prompt hook.
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
WIDTH = 384
_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000
_FEW_TEXTS = 8

_Result = TypeVar("_Result")


class Embedder:
    """`encode` cuts a text into tokens, and `session` is the loaded model."""

    def __init__(self, encode: "Callable[[str], Encoding]", session: "InferenceSession") -> None:
        self._encode = encode
        self._session = session

    def embed(self, texts: Sequence[str]) -> "Matrix":
        """Return one row of length 1 for each text."""
        import numpy as np

        means = _each(lambda text: self._run(text)[1].mean(axis=0), texts)
        return _normalised(np.array(means, dtype=np.float32).reshape(-1, WIDTH))

    def embed_tokens(self, texts: Sequence[str]) -> list[tuple[list[str], "Matrix"]]:
        """Return each text's tokens and a row of length 1 for each, less the markers at both ends."""
        return [(tokens[1:-1], _normalised(vectors[1:-1])) for tokens, vectors in _each(self._run, texts)]

    def _run(self, text: str) -> tuple[list[str], "Matrix"]:
        """Run one text alone: 8-bit scales are set per batch, so in a batch its vector would depend on others."""
        import numpy as np

        encoding = self._encode(storable(text[:_MOST_CHARACTERS]))
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return encoding.tokens, self._session.run(None, inputs)[0][0]


def _each(work: Callable[[str], _Result], texts: Sequence[str]) -> list[_Result]:
    if len(texts) < _FEW_TEXTS:
        return list(map(work, texts))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, texts))


def _normalised(rows: "Matrix") -> "Matrix":
    rows /= (rows * rows).sum(axis=1, keepdims=True) ** 0.5
    return rows


def model_folder(home: Home) -> str | None:
    """Return where `model pull` left the model, if it is still there. It loads nothing."""
    folder = read_disposable(layout.MODEL_RECORD.path(home)).get("folder")
    if not isinstance(folder, str):
        return None
    is_there = all(os.path.isfile(os.path.join(folder, name)) for name in (WEIGHTS, TOKENIZER))
    return folder if is_there else None


def load_embedder(home: Home) -> Embedder | None:
    """Load the model, once in a process. Return None if it was never fetched or does not load."""
    folder = model_folder(home)
    return embedder_in(folder) if folder else None


def embedder_in(folder: str) -> Embedder | None:
    try:
        return _loaded(folder)
    except Exception:  # onnxruntime and tokenizers raise bare Exceptions for a damaged file
        return None


@functools.lru_cache(maxsize=1)
def _loaded(folder: str) -> Embedder:
    session = open_session(os.path.join(folder, WEIGHTS), session_options())
    return Embedder(read_tokenizer(folder).encode, session)


def read_tokenizer(folder: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return tokenizer


def runtime() -> Any:
    """Return the module `onnxruntime`, which nothing else may be the first to import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to Microsoft unless told before it loads
    import onnxruntime

    return onnxruntime


def session_options() -> "SessionOptions":
    options = runtime().SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return options


def open_session(file: str, options: "SessionOptions") -> "InferenceSession":
    # Its fallback would print to stdout, which is a hook's reply, and then try the same provider again.
    return runtime().InferenceSession(file, options, ["CPUExecutionProvider"], enable_fallback=0)
