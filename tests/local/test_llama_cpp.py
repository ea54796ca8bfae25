"""What tenon does only with llama.cpp: its socket, its saved states, and its templates."""

import json
import os
import shutil
import stat
import subprocess
import time

import gguf as gguf_format
import pytest
from support.local import LLAMA_SERVER, TINY_FOLDER, Served, blobs, engine_processes
from support.program import wait_until
from support.screen import Terminal

# Few tools make a short prefix, which is read in a second.
BRIEF = ["--tools", "read_file,write_file", "--max-output-tokens", "60", "--max-steps", "2"]


@pytest.fixture
def task(tenon, gguf):
    tenon.write("hosts.txt", "gamma\n端口 😀\n")

    def run(*flags, prompt="Read the hosts file."):
        finished = tenon.task("-m", gguf, *BRIEF, *flags, prompt=prompt)
        assert finished.done["error"] is None, finished.err
        return finished

    return run


def states(tenon, kind="-"):
    return sorted(tenon.home.glob(f".cache/tenon/ollama/states/*{kind}*.json"))


def usages(tenon):
    """Of each reply in the latest session."""
    latest = max(tenon.home.rglob("sessions/*.jsonl"), key=lambda path: path.stat().st_mtime_ns)
    records = map(json.loads, latest.read_text().splitlines())
    return [record["usage"] for record in records if "blocks" in record and "usage" in record]


def tokens_read_ahead(run):
    return sum(
        one["total"]
        for one in run.events("progress")
        if one["unit"] == "tokens" and one["done"] == 0
    )


def with_flags(tenon, *flags):
    """Puts a llama-server on PATH that takes these flags too."""
    program = tenon.outside / "llama-server"
    program.write_text(f'#!/bin/sh\nexec {LLAMA_SERVER} "$@" {" ".join(map(str, flags))}\n')
    program.chmod(0o755)
    tenon.env["PATH"] += f":{tenon.outside}"


def test_the_prefix_is_read_once_with_progress_and_kept_private(tenon, task):
    first = task()
    progress = [one for one in first.events("progress") if one["unit"] == "tokens"]
    assert progress[1]["seconds_left"] > 0 and progress[-1]["done"] == progress[-1]["total"]
    second = task(prompt="List the files.")
    assert (
        tokens_read_ahead(second) == 0 and usages(tenon)[0]["cached_tokens"] >= progress[0]["total"]
    )
    (prefix,) = states(tenon, "prefix")
    assert "hosts.txt" not in prefix.read_text() and blobs(tenon) == []
    for path in (prefix.parent, *prefix.parent.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_secret_is_not_saved_and_old_states_go_without_the_local_model(tenon, task):
    tenon.env["SERVICE_TOKEN"] = "zq81hhd7712kkasd99x"
    task(prompt="Is zq81hhd7712kkasd99x a good password?")
    (prefix,) = states(tenon)
    os.utime(prefix.with_suffix(""), (0, time.time() - 31 * 86400))
    assert tenon("tools").code == 0 and not list(prefix.parent.iterdir())


def test_a_secret_in_the_system_prompt_is_not_saved(tenon, task):
    tenon.env["SERVICE_TOKEN"] = "zq81hhd7712kkasd99x"
    task("--append-system-prompt", "The token is zq81hhd7712kkasd99x.")
    assert not states(tenon)


def test_other_instructions_get_a_prefix_of_their_own(tenon, task):
    task()
    assert tokens_read_ahead(task("--append-system-prompt", "Be polite.")) > 0
    assert tokens_read_ahead(task()) == 0 and len(states(tenon, "prefix")) == 2


@pytest.mark.parametrize("calls", ["guided", "native"])
def test_each_request_extends_the_last_even_after_a_resume(tenon, task, calls):
    if calls == "native":
        with_flags(tenon, "--chat-template-file", template(tenon, shows_calls=True))
    task("--calls", calls)
    task("--calls", calls, "--continue", prompt="And what else is there? " + "Look well. " * 5)
    replies = usages(tenon)
    assert len(replies) >= 2
    for before, after in zip(replies, replies[1:], strict=False):
        assert after["cached_tokens"] >= before["input_tokens"], replies
    if calls == "guided":  # The last token of a reply is its end mark, which is not read.
        assert (
            replies[1]["cached_tokens"]
            >= replies[0]["input_tokens"] + replies[0]["output_tokens"] - 1
        )
    assert len(states(tenon, "session")) == 1


@pytest.mark.parametrize("damage", ["state", "record"])
def test_a_damaged_state_is_read_again_and_replaced(tenon, task, damage):
    answer = task().done["answer"]
    for record in states(tenon):
        state = record.with_suffix("")
        if damage == "record":
            record.write_text(record.read_text().replace("You are", "You ate"))
        else:  # The server would take this.
            state.write_bytes(state.read_bytes()[:-999] + b"\x7f" * 999)
    again = task()
    assert again.done["answer"] == answer and tokens_read_ahead(again) > 0
    assert tokens_read_ahead(task()) == 0


def test_a_conversation_reads_the_prefix_while_the_user_types(tenon, gguf):
    terminal = Terminal(tenon, "-m", gguf, *BRIEF)
    wait_until(lambda: states(tenon, "prefix"), tenon.timeout)
    assert not list(tenon.home.rglob("sessions/*.jsonl"))
    terminal.types("Hello.\r")
    (first, *_) = wait_until(
        lambda: list(tenon.home.rglob("sessions/*.jsonl")) and usages(tenon), tenon.timeout
    )
    assert first["input_tokens"] - first["cached_tokens"] < 50


def test_a_prompt_need_not_wait_for_that(tenon, gguf):
    run = tenon("-m", gguf, "--json", *BRIEF, stdin="Hello.\n")
    assert run.events("done")[0]["error"] is None and len(states(tenon, "prefix")) == 1


def test_the_server_has_only_a_private_socket_and_ends_with_a_killed_tenon(tenon, gguf):
    tenon.env["XDG_CACHE_HOME"] = cache = tenon.home / ("a-long-name-" * 10)
    process = tenon.start("-m", gguf, *BRIEF, stdin=subprocess.PIPE)
    (socket,) = wait_until(lambda: list(cache.rglob("*.sock")))
    wait_until(lambda: list(cache.rglob("*prefix*.json")), tenon.timeout)
    listening = subprocess.check_output(["ss", "-Hltnp"], text=True)
    assert engine_processes(tenon) and not any(
        f"pid={pid}," in listening for pid in engine_processes(tenon)
    )
    assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
    process.kill()
    wait_until(lambda: not engine_processes(tenon))
    assert tenon("-m", gguf).code == 0 and not list(cache.rglob("*.sock"))


def template(tenon, shows_calls, shows_example=True):
    """With its example, even the tiny model makes the sample call."""
    call = '<tool_call>\n{"name": "read_note", "arguments": {"title": "travel"}}\n</tool_call>'
    example = "<|im_start|>user\nRead my note with the title travel.<|im_end|>\n"
    example += f"<|im_start|>assistant\n{call}<|im_end|>\n"
    calls = (
        "{% for call in message.tool_calls or [] %}{{ '<tool_call>\\n' }}"
        '{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}'
        "{{ '\\n</tool_call>' }}{% endfor %}"
    )
    path = tenon.outside / "template.jinja"
    path.write_text(
        "{{ '<|im_start|>system\\n' }}{{ tools | tojson if tools else '' }}"
        " Thinking: {{ enable_thinking }}.{{ '<|im_end|>\\n' }}"
        + ("{{ " + json.dumps(example * 3) + " }}" if shows_example else "")
        + "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' }}"
        "{{ message.content or '' }}"
        + (calls if shows_calls else "")
        + "{{ '<|im_end|>\\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
    )
    return path


@pytest.mark.parametrize(
    ("shows_calls", "shows_example", "is_guided"),
    [(True, True, False), (False, True, True), (True, False, True)],
)
def test_the_template_and_a_sample_call_decide_the_kind_of_calls(
    tenon, task, shows_calls, shows_example, is_guided
):
    with_flags(tenon, "--chat-template-file", template(tenon, shows_calls, shows_example))
    task()
    assert ("Reply with one call" in states(tenon, "prefix")[0].read_text()) == is_guided


@pytest.mark.parametrize(
    ("flags", "thinks"), [([], "false"), (["--reasoning-effort", "low"], "true")]
)
def test_on_a_cpu_the_model_thinks_only_if_asked(tenon, task, flags, thinks):
    with_flags(tenon, "--chat-template-file", template(tenon, False, False), "--device", "none")
    task(*flags)
    assert f"thinking: {thinks}." in states(tenon, "prefix")[0].read_text().lower()


def test_what_ollama_has_stored_opens_with_no_download_and_the_reverse(tenon, hub, gguf):
    for first, second in (("ollama", "llamacpp"), ("llamacpp", "ollama")):
        name = f"someone/{first}/tiny.gguf"
        hub.repositories = {f"someone/{first}": {"tiny.gguf": gguf.read_bytes()}}
        with Served(tenon, name, "--engine", first):
            hub.repositories.clear()
        with Served(tenon, name, "--engine", second):
            assert len(blobs(tenon)) == 1


def test_a_model_in_parts(tenon, hub, gguf):
    quantise = LLAMA_SERVER.with_name("llama-quantize")
    subprocess.run(
        [quantise, gguf, tenon.outside / "q.gguf", "Q8_0"], check=True, capture_output=True
    )
    parts = split_gguf(tenon.outside / "q.gguf")
    hub.repositories["someone/split"] = {
        "mmproj-Q8_0.gguf": b"no model",
        "tiny-Q4_K_M.gguf": b"another",
        **{f"Q8_0/{part.name}": part.read_bytes() for part in parts},
    }
    hub.page_size = 2
    for model in ("someone/split:q8_0", parts[1]):
        assert tenon.task("-m", model, *BRIEF).done["usage"]["output_tokens"] > 0
    assert "--engine llamacpp" in tenon.task("-m", parts[0], "--engine", "ollama").err


def split_gguf(path):
    reader = gguf_format.GGUFReader(path)
    architecture = reader.fields["general.architecture"].contents()
    writer = gguf_format.GGUFWriter(
        path.with_name("tiny-Q8_0.gguf"), architecture, split_max_tensors=200
    )
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, field.contents(), field.types[0], field.types[-1])
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return sorted(path.parent.glob("tiny-Q8_0-*"))


def test_the_demo_converts_the_fallback_model(tenon, hub, gguf):
    """The tiny model has the same tensors as SmolLM3, so it can stand for it."""
    files = {path.name: path.read_bytes() for path in TINY_FOLDER.iterdir()}
    files["config.json"] = json.dumps(
        {**json.loads(files["config.json"]), "model_type": "smollm3"}
    ).encode()
    files["chat_template.jinja"] = json.loads(files["tokenizer_config.json"])[
        "chat_template"
    ].encode()
    hub.repositories["HuggingFaceTB/SmolLM3-3B"] = files
    del tenon.env["TENON_ENGINE"]
    run = tenon("demo", "--json", *BRIEF, "--max-steps", "1")
    assert run.events("session")[-1]["model"] == "HuggingFaceTB/SmolLM3-3B"
    assert run.done["goal"] == "Set TAX_RATE to 0.09." and run.done["usage"]["output_tokens"] > 0
    (weights,) = blobs(tenon)
    ollamas = {tensor.name: tensor for tensor in gguf_format.GGUFReader(gguf).tensors}
    for tensor in gguf_format.GGUFReader(weights).tensors:
        ours, theirs = (
            gguf_format.dequantize(one.data, one.tensor_type)
            for one in (tensor, ollamas.pop(tensor.name))
        )
        assert abs(ours - theirs).mean() < abs(theirs).mean() / 5, tensor.name
    assert not ollamas


def test_safetensors_need_ollama(tenon):
    assert "--engine ollama" in tenon.task("-m", TINY_FOLDER).err
    folder = shutil.copytree(
        TINY_FOLDER, tenon.outside / "cut", ignore=lambda *_: ["model.safetensors"]
    )
    (folder / "config.json").write_text('{"model_type": "smollm3"}')
    (folder / "model.safetensors").write_bytes(b"\xff" * 20)
    assert "can't be converted" in tenon.task("-m", folder).err
