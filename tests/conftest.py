import os
import ssl
import subprocess
import tempfile
import zlib
from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.program import Tenon

PROGRAM_FIXTURES = {"tenon", "user"}  # Every fixture that runs tenon uses one of these.


def pytest_addoption(parser):
    parser.addoption("--model", help="The GGUF file for the tests in tests/model")
    parser.addoption(
        "--sample",
        action="store_true",
        help="Run one case of each test that runs tenon, and no test that is marked slow",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--sample"):
        return
    cases = {}
    for item in items:
        if PROGRAM_FIXTURES & set(item.fixturenames) and not item.get_closest_marker("slow"):
            cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
    # The name picks the case: always the same one, but not the same wire format for every test.
    chosen = [group[zlib.crc32(name.encode()) % len(group)] for name, group in cases.items()]
    config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
    items[:] = chosen


@pytest.fixture
def tenon(tmp_path):
    program = Tenon(tmp_path)
    yield program
    program.close()


@pytest.fixture
def model(tenon):
    """The scripted model that `tenon` talks to. A request that it refuses fails the test."""
    with ModelServer() as server:
        tenon.env.update(LLM_BASE_URL=f"{server.url}/v1", LLM_MODEL_ID="scripted")
        yield server
    assert server.rejections == []


@pytest.fixture(params=["chat", "messages", "responses"])
def api(request, tenon):
    tenon.env["TENON_API"] = request.param
    return request.param


@pytest.fixture
def certificate(tenon):
    path = tenon.outside / "server.pem"
    names = "subjectAltName=IP:127.0.0.1,DNS:model.test"
    command = f"openssl req -x509 -nodes -newkey ed25519 -subj /CN=test -addext {names}".split()
    subprocess.run(
        [*command, "-keyout", f"{path}.key", "-out", path], check=True, capture_output=True
    )
    return path


@pytest.fixture
def secure(certificate):
    server = ModelServer()
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain(certificate, f"{certificate}.key")
    with server:
        server.says("Hello.")
        yield server


@pytest.fixture
def base():
    """A folder that another user can enter."""
    with tempfile.TemporaryDirectory(prefix="tenon-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
