"""A throwaway home for the scripts that run outside pytest: the benchmarks and training."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.conftest import MODEL_CACHE
from tests.support.chain import Chain


@contextmanager
def fresh_chain(*, model: bool = False) -> Iterator[Chain]:
    """An initialised home in a temporary HOME, which this process also takes as its own."""
    with tempfile.TemporaryDirectory(prefix="chain-") as folder:
        chain = Chain(Path(folder).resolve())
        chain.env["HF_HOME"] = str(MODEL_CACHE if model else Path(folder, "no-models"))
        with mock.patch.dict(os.environ, chain.env):
            chain.spawn("init", *([] if model else ["--no-model"]))
            yield chain
