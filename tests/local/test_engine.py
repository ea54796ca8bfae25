import json

import jsonschema
import pytest
from support.editor import Editor
from support.local import Served, blobs, engine_processes
from support.program import processes_with, wait_until


def model_runners(tenon, engine):
    runners = processes_with("ollama runner" if engine == "ollama" else "llama-server --model")
    shells = processes_with("/bin/sh -c")
    return set(engine_processes(tenon)) & set(runners) - set(shells)


def test_a_guided_task_makes_valid_calls_with_real_results(tenon, gguf, engine):
    tenon.write("hosts", "gamma\ndelta\n")  # With an extension, tenon itself would read it.
    tenon.write(".tenon/config.toml", "max_output_tokens = 150")
    tenon("trust")
    run = tenon.task("-m", gguf, "--mode", "read-only", "--max-steps", "3", prompt="Read hosts.")
    assert run.done["status"] in ("done", "stopped") and run.done["error"] is None
    assert run.done["usage"]["input_tokens"] > 0
    schemas = {
        tool["name"]: tool["parameters"] for tool in json.loads(tenon("tools", "--json").out)
    }
    calls, results = run.events("tool_call"), run.events("tool_result")
    assert "executed" in run.outcomes
    for call, result in zip(calls, results, strict=True):
        if isinstance(call["arguments"], str):  # The reply was cut off.
            assert result["outcome"] == "failed"
            continue
        jsonschema.validate(call["arguments"], schemas[call["tool"]])
        again = tenon.call(call["tool"], "--mode", "read-only", **call["arguments"])
        assert again.out.strip() == result["content"].strip()
    wait_until(lambda: not engine_processes(tenon))


def test_the_engine_is_private_and_ends_with_a_killed_tenon(tenon, gguf, engine):
    tenon.env.update(OPENAI_API_KEY="sk-0123456789", HF_TOKEN="hf_0123456789")
    with Served(tenon, gguf) as served:
        assert served.env["LLM_BASE_URL"].startswith("http://127.0.0.1:")
        processes = engine_processes(tenon)
        assert len(model_runners(tenon, engine)) == 1
        assert not set(processes) & set(processes_with("0123456789", "environ"))
        served.process.kill()
        wait_until(lambda: not engine_processes(tenon))
    assert not (tenon.home / ".ollama").exists()
    with Served(tenon, gguf) as again:
        assert again.env["LLM_BASE_URL"] != served.env["LLM_BASE_URL"]


def test_two_runs_at_once_share_the_store(tenon, gguf):
    runs = [tenon.start("-m", gguf, "--engine", "ollama") for _ in range(2)]
    finished = [tenon.finish(process) for process in runs]
    assert [run.code for run in finished] == [0, 0]
    assert sum("Preparing" in run.err for run in finished) == 1 and len(blobs(tenon)) == 1


def test_other_runs_use_the_served_model_and_its_real_window(tenon, gguf, engine):
    too_long = "1 2 3 " * 1000
    with Served(tenon, gguf, "--context-window", "2048") as served:
        by_file = tenon.task("-m", gguf, prompt=too_long)
        by_url = tenon.task(prompt=too_long, env={**served.env, "HOME": tenon.outside})
    for run in (by_file, by_url):
        assert run.done["error"]["kind"] == "context" and "2048" in run.err
        assert "Loading" not in run.err
    assert served.finished.code == 0
    assert "tenon serve" in tenon.task(env=served.env).err


def test_the_window_is_never_more_than_the_models(tenon, gguf, engine):
    with Served(tenon, gguf) as served:
        pass
    assert "window of 8192 tokens" in served.finished.err


@pytest.mark.parametrize(
    ("content", "words"), [(b"text", "not a GGUF"), (b"GGUF\3\0\0\0" + b"\1", "could not")]
)
def test_a_file_that_is_no_model(tenon, engine, content, words):
    run = tenon.task("-m", tenon.write("bad.gguf", content))
    assert run.done["status"] == "failed" and words in run.err


def test_the_sessions_of_an_editor_share_one_engine(tenon, gguf, engine):
    with Editor(tenon, "-m", gguf) as editor:
        for folder in (tenon.workspace, tenon.outside):
            editor.new(folder)
            assert "Model" in editor.says("/status")
        assert len(model_runners(tenon, engine)) == 1
    wait_until(lambda: not engine_processes(tenon))
