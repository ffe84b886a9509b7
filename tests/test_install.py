"""Chain installed outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.conftest import need
from tests.support import chain as support

CHECKOUT = Path(__file__).parents[1]
UV = shutil.which("uv") or shutil.which("uv", path=CHECKOUT / ".tools/uv/bin")
ENVIRONMENT = dict(os.environ)  # with the real package cache


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_runs_the_whole_loop(way, user_home, tmp_path, monkeypatch):
    need(UV, "uv is not installed")

    def uv(*args):
        subprocess.run([UV, "--quiet", *args], cwd=tmp_path, env=ENVIRONMENT, check=True)

    requirement = f"git+{CHECKOUT.as_uri()}"
    if way == "wheel":
        uv("build", "--out-dir", "dist", CHECKOUT)
        (requirement,) = tmp_path.glob("dist/*.whl")
    uv("venv", "--python", CHECKOUT / ".venv/bin/python", "venv")
    uv("pip", "install", "--python", "venv", requirement)
    monkeypatch.setattr(support, "EXECUTABLE", str(tmp_path / "venv/bin/chain"))
    chain = support.Chain(user_home)

    chain.spawn("init", "--no-model")
    chain.spawn("capture", "--event", "note", "--summary", "Freeze the clock in invoice tests")
    chain.spawn("reflect", "--improve")
    with chain.start("hub", "--no-open", "--port", "0") as hub:
        try:
            address = next(word for line in hub.stdout for word in line.split() if word.startswith("http://"))
            with httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60) as client:
                assert "Freeze the clock" in client.get("/").text
                assert client.get("/static/chain.css").status_code == 200
                (proposal,) = client.get("/api/improve/proposals").json()["proposals"]
        finally:
            hub.terminate()
    chain.spawn("approve", proposal["id"], "--confirm", "--apply")

    assert "Freeze the clock" in (chain.root / "rules/general.md").read_text()
    assert "Freeze the clock" in chain.spawn("search", "clock").stdout
    assert (chain.root / "workflows/hub-gardener.md").exists()
    assert "Traceback" not in chain.spawn("setup", "pi").stderr


@pytest.mark.parametrize(
    ("platform", "has_runtime"),
    [("x86_64-manylinux_2_28", True), ("x86_64-unknown-linux-musl", False), ("x86_64-apple-darwin", False)],
)
def test_make_installs_where_onnx_runtime_has_no_build(platform, has_runtime, tmp_path):
    need(UV, "uv is not installed")
    planning = tmp_path / "uv"
    planning.write_text(f'#!/bin/sh\nexec "{UV}" "$@" --dry-run --offline --python-platform {platform}\n')
    planning.chmod(0o755)
    environment = ENVIRONMENT | {"UV_PROJECT_ENVIRONMENT": str(tmp_path / "venv")}

    made = subprocess.run(
        ["make", "install", f"UV={planning}"], cwd=CHECKOUT, env=environment, capture_output=True, text=True, check=True
    )

    assert ("works on words alone" not in made.stdout) == has_runtime
