import shutil

import pytest


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """A PATH with git and a shell alone, so that no client of this machine is found. Add a file to "install" one."""
    folder = tmp_path / "programs"
    folder.mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return folder
