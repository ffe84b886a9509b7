"""Fetching the embedding model into the Hugging Face cache: Chain's only download."""

import importlib.util
import os
from typing import Any

from hub.errors import Unavailable
from hub.home import layout
from hub.home.files import write_json
from hub.home.paths import Home
from hub.home.progress import Progress, silently
from hub.home.text import one_line, shorten
from hub.knowledge.embedding import MODEL, TOKENIZER, WEIGHTS, embedder_in, model_folder

_REMEDY = "Chain works on words alone until `chain model pull` succeeds."


def require_runtime() -> None:
    """Refuse if what runs the model is not installed, since fetching the model would then be no remedy."""
    if importlib.util.find_spec("onnxruntime") is None:
        raise Unavailable(
            "no_runtime",
            "ONNX Runtime, which runs the embedding model, is not installed, so Chain works on words alone.",
            "If it has a build for this machine and Python, install `onnxruntime` beside Chain.",
        )


def pull_model(home: Home, progress: Progress = silently) -> str:
    """Fetch the model if need be, and record its folder, so that a hook need not ask the hub's client."""
    require_runtime()
    folder = model_folder(home)
    if folder and embedder_in(folder):
        return folder
    folder = _cached_folder() or _download(progress, again=False)
    if embedder_in(folder) is None:
        folder = _download(progress, again=True)
    if embedder_in(folder) is None:
        raise Unavailable("model_unavailable", f"The embedding model in {folder} does not load.", _REMEDY)
    write_json(layout.MODEL_RECORD.path(home), {"model": MODEL, "folder": folder})
    return folder


def _cached_folder() -> str | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(MODEL, TOKENIZER, cache_dir=_cache_folder())
    weights = try_to_load_from_cache(MODEL, WEIGHTS, cache_dir=_cache_folder())
    if isinstance(tokenizer, str) and isinstance(weights, str):
        return os.path.dirname(tokenizer)
    return None


def _download(progress: Progress, *, again: bool) -> str:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, logging
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        """Passes the client's byte counts on, and draws nothing itself."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n), int(self.total or self.n))

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        # One try, so that a machine with no network hears of it at once: the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(MODEL, TOKENIZER), timeout=constants.HF_HUB_ETAG_TIMEOUT)
        paths = [
            hf_hub_download(MODEL, name, cache_dir=_cache_folder(), force_download=again, tqdm_class=Reporter)
            for name in (TOKENIZER, WEIGHTS)
        ]
    except Exception as error:  # the client passes on those of its HTTP library, its transfer library and the disk
        cause = shorten(one_line(str(error.__cause__ or error)), 200).rstrip(".")
        raise Unavailable(
            "model_unavailable", f"The embedding model could not be fetched: {cause}.", _REMEDY
        ) from error
    return os.path.dirname(paths[0])


def _cache_folder() -> str | None:
    """Read the cache's variables afresh. The client reads them only when it is first imported."""
    root = os.environ.get("HF_HOME")
    folder = os.environ.get("HF_HUB_CACHE") or (root and os.path.join(root, "hub"))
    return os.path.abspath(os.path.expanduser(folder)) if folder else None
