import pytest
from support.model_server import ModelServer
from support.program import Tenon


def pytest_addoption(parser):
    parser.addoption("--model", help="The GGUF file for the tests in tests/model")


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
