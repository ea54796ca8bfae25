"""What a script needs from `tenon run`: piped input, its own instructions, and the denied calls."""

import shlex
import subprocess

import pytest
from support.streams import Reply, call

CHINESE = "第一行\n配置文件的端口\n"


def test_text_is_added_to_the_system_prompt(tenon, model):
    model.says("Done.")
    tenon("run", "--append-system-prompt", "用中文回答。", "Go.")
    system = model.requests[0].messages[0]
    assert system["role"] == "system" and system["content"].startswith("You are tenon")
    assert system["content"].endswith("用中文回答。")


@pytest.mark.parametrize("first", [b"", b"early "])
def test_a_pipe_that_stays_open_is_remarked_on_and_nothing_is_lost(tenon, model, first):
    model.says("Done.")
    process = tenon.start("run", "Go.", stdin=subprocess.PIPE)
    process.stdin.write(first)
    process.stdin.flush()
    notice = process.stderr.readline().decode()
    assert "standard input" in notice and "</dev/null" in notice
    assert tenon.finish(process, b"late").out == "Done.\n"
    assert first.decode() + "late" in model.requests[0].text()


@pytest.mark.parametrize(
    ("piped", "flags"),
    [
        (CHINESE.encode("gbk"), ["--encoding", "gbk"]),
        (CHINESE.replace("\n", "\r\n").encode("gb18030"), ["--encoding", "GB18030"]),
        (CHINESE.encode("utf-16-le"), ["--encoding", "utf-16le"]),
        (CHINESE.encode("utf-16"), ["--encoding", "gbk"]),
        (CHINESE.encode("utf-8-sig"), ["--encoding", "gbk"]),
    ],
)
def test_piped_text_is_decoded_like_a_file(tenon, model, piped, flags):
    model.says("Done.")
    run = tenon("run", *flags, "Go.", stdin=piped)
    assert model.requests[0].messages[-1]["content"].endswith(CHINESE) and "warning" not in run.err


@pytest.mark.parametrize(
    ("piped", "flags"),
    [
        (CHINESE.encode("gbk"), []),
        ("text".encode("utf-16-le"), []),
        ("中文".encode(), ["--encoding", "gbk"]),
    ],
)
def test_garbled_input_is_not_silent(tenon, model, piped, flags):
    model.says("Done.")
    run = tenon.task(*flags, stdin=piped)
    assert "--encoding" in run.events("notice")[0]["message"] and "--encoding" in run.err


def test_a_piped_conversation_is_decoded_too(tenon, model):
    model.says("Done.")
    tenon("--encoding", "gbk", stdin="配置文件的端口\n".encode("gbk"))
    assert "配置文件的端口" in model.requests[0].text()


def test_arguments_that_are_not_utf8_write_nothing(tenon):
    arguments = '{"path": "a", "content": "端口"}'.encode("gbk")
    run = tenon("call", "--mode", "auto", "write_file", "-", stdin=arguments)
    assert run.code == 2 and "UTF-8" in run.err and not tenon.has("a")


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_the_rules_that_a_run_names_allow_its_denied_calls(tenon, model, flags):
    calls = [
        ("write_file", {"path": "a", "content": ""}),
        ("write_file", {"path": "b", "content": ""}),
        ("bash", {"command": "touch c && mkdir d"}),
        ("bash", {"command": "ls", "needs": [f"read:{tenon.outside}"]}),
    ]
    model.says(Reply(calls=calls), "Done.", Reply(calls=calls), "Done.")
    run = tenon("run", *flags, "Go.")
    count, advice = run.err.splitlines()[-2:]
    assert run.code == 0 and "4 calls were denied" in count and "bash:touch" in advice
    again = tenon.task(*shlex.split(advice.partition("add: ")[2]))
    assert again.outcomes == ["executed"] * 4 and "denied" not in again.err


def test_a_denial_that_no_rule_can_lift_is_named_with_its_reason(tenon, model):
    model.says(call("write_file", path="a", content=""), call("read_file", path="../b"), "Done.")
    summary = tenon("run", "--mode", "read-only", "Go.").err.partition("2 calls were denied")[2]
    assert "read-only" in summary and "read_file" in summary and "add:" not in summary
