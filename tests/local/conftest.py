"""These tests run the real engines on SmolLM2, and assert only what holds for any model."""

import shutil

import pytest
from support.hub import Hub
from support.local import TINY, TINY_FOLDER, Served, blobs, use_engine
from support.program import Tenon


@pytest.fixture(autouse=True)
def hub(tenon):
    use_engine(tenon)
    with Hub() as server:
        tenon.env["HF_ENDPOINT"] = server.url + "/"
        yield server
    shutil.rmtree(tenon.home)


@pytest.fixture(params=["llamacpp", "ollama"])
def engine(request, tenon):
    tenon.env["TENON_ENGINE"] = request.param
    return request.param


@pytest.fixture
def tiny_on_hub(hub):
    hub.repositories[TINY] = {path.name: path.read_bytes() for path in TINY_FOLDER.iterdir()}


@pytest.fixture(scope="session")
def gguf(tmp_path_factory):
    """SmolLM2 as a GGUF file: what an import of its safetensors folder leaves in the store."""
    base = tmp_path_factory.mktemp("gguf")
    tenon = Tenon(base)
    use_engine(tenon, "ollama")
    with Served(tenon, TINY_FOLDER):
        (weights,) = blobs(tenon)
    yield weights.rename(base / "tiny.gguf")
    shutil.rmtree(base)
