import pytest
from support.hub import Hub
from support.local import TINY, Served, blobs
from support.program import exit_code
from support.scenes import in_home

REPOSITORY = "someone/tiny-GGUF"


@pytest.fixture
def weights(hub, gguf):
    content = gguf.read_bytes()
    hub.repositories[REPOSITORY] = {"tiny-Q8_0.gguf": b"other", "tiny-Q4_K_M.gguf": content}
    return content


def serve_once(tenon, model):
    with Served(tenon, model) as served:
        pass
    return served.finished


def test_a_download_says_its_size_is_kept_once_and_is_not_repeated(tenon, hub, weights):
    messages = serve_once(tenon, REPOSITORY).err
    assert messages.index(" MB) from") < messages.index("50% of") < messages.index("Loading")
    assert [path.stat().st_size for path in blobs(tenon)] == [len(weights)]
    hub.repositories.clear()
    serve_once(tenon, REPOSITORY)
    assert hub.downloads == [("tiny-Q4_K_M.gguf", 0)]


@pytest.mark.parametrize("obeys_range", [True, False])
def test_an_interrupted_download_resumes_at_once_and_in_the_next_run(
    tenon, hub, weights, obeys_range
):
    hub.cut_after = [1000, 500, 0, 0, 0]
    run = tenon.task("-m", f"{REPOSITORY}/tiny-Q4_K_M.gguf")
    assert (run.code, run.done["error"]["kind"]) == (1, "network") and "resume" in run.err
    hub.obeys_range = obeys_range
    serve_once(tenon, REPOSITORY)
    assert [start for _, start in hub.downloads] == [0, 1000, 1500, 1500, 1500, 1500]


def test_a_wrong_checksum_keeps_nothing(tenon, hub):
    hub.repositories[REPOSITORY] = {"a.gguf": b"GGUF" * 100_000}
    hub.corrupt = True
    run = tenon.task("-m", REPOSITORY)
    assert run.code == 1 and "SHA-256" in run.err and blobs(tenon) == []


def test_the_token_goes_only_to_the_hub(tenon, hub, weights):
    with Hub() as storage:
        storage.repositories = hub.repositories
        hub.redirect_to = storage.url
        tenon.env["HF_TOKEN"] = "hf_0123456789"
        serve_once(tenon, REPOSITORY)
    assert set(hub.authorizations) == {"Bearer hf_0123456789"}
    assert storage.authorizations == [None]


def test_a_gated_model_asks_for_a_token_and_the_saved_one_is_used(tenon, hub, weights):
    hub.is_gated = True
    assert "HF_TOKEN" in tenon.task("-m", REPOSITORY).err
    in_home(tenon, ".cache/huggingface/token", "hf_0123456789\r\n")
    serve_once(tenon, REPOSITORY)
    assert hub.authorizations[-1] == "Bearer hf_0123456789"


def test_a_repository_must_contain_exactly_one_model(tenon, hub):
    hub.repositories[REPOSITORY] = {"a.gguf": b"a", "b.gguf": b"b"}
    assert "/a.gguf, /b.gguf" in tenon.task("-m", REPOSITORY).err
    assert "has no file c.gguf" in tenon.task("-m", f"{REPOSITORY}/c.gguf").err
    assert hub.downloads == []


def test_a_terminal_asks_first(tenon, hub):
    child = tenon.terminal("run", "hello")
    child.expect("Your choice")
    child.sendline("local")
    child.expect(r"Qwen3-4B.*\(2\.5 GB\).*\(y/N\) ")
    child.sendline("")
    assert exit_code(child) == 2 and hub.authorizations == []


@pytest.mark.usefixtures("tiny_on_hub")
def test_run_never_swaps_in_another_model(tenon, hub):
    run = tenon.task()
    assert (run.done["status"], hub.downloads) == ("failed", [])
    assert all(way in run.err for way in ("403", "HF_ENDPOINT", ".gguf", "DEEPSEEK_API_KEY"))
    assert tenon("demo", "-m", "someone/refused").code == 2 and hub.downloads == []


@pytest.mark.usefixtures("tiny_on_hub")
def test_the_demo_goes_on_with_the_tiny_model_and_says_so(tenon):
    del tenon.env["TENON_ENGINE"]
    run = tenon("demo", "--json")
    assert "SmolLM2" in run.events("notice")[1]["message"] and "SmolLM2" in run.err
    assert run.events("session")[-1]["model"] == TINY
    assert run.code in (0, 3) and run.done["goal"] == "Read requirements.txt."
    assert len(run.done["steps"]) == 1 and len(blobs(tenon)) == 1
