import os
from pathlib import Path

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # as in a worker

import archives
from commands import TINY, rows


@pytest.fixture(scope="session", autouse=True)
def _session_cache(tmp_path_factory):
    os.environ["ZOO_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for this test alone."""
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("ZOO_TEST_DATA"):
        pytest.skip("ZOO_TEST_DATA does not name a folder of real recordings")
    return Path(os.environ["ZOO_TEST_DATA"])


@pytest.fixture(scope="session")
def opportunity_files():
    return archives.opportunity()


@pytest.fixture(scope="session")
def opportunity_zip(opportunity_files, tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "opportunity.zip"
    path.write_bytes(archives.zipped(opportunity_files))
    return path


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A real comparison of two small networks with two seeds: its folder, options and rows."""
    out = tmp_path_factory.mktemp("runs")
    options = ["--dataset", "watch", "--models", f"{TINY},cnn-lstm-attention", "--width", "0.25"]
    options += ["--window", "20", "--step", "100", "--epochs", "3", "--seeds", "2"]
    return out, options, rows("compare", *options, "--out", out)


@pytest.fixture
def server():
    with archives.Server() as running:
        yield running
