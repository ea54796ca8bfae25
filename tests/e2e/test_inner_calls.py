"""`tenon call` inside a command, and `tenon.call` in a Python tool."""

import hashlib
import json
import signal
import sys
import time

import pytest
from support.mcp_servers import SDK_SERVER, use_servers
from support.program import processes_with, wait_until
from support.scenes import own_tool, session, undo
from support.screen import Terminal
from support.streams import Reply, call

SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
RECORDS = '''
    def records(count: int) -> list:
        """List records."""
        return [{"id": n, "title": f"needle {n}"} for n in range(count)]
'''
RELAY = '''
    import tenon

    def relay(tool: str, arguments: dict) -> str:
        """Call another tool."""
        try:
            return tenon.call(tool, **arguments)
        except tenon.ToolError as error:
            return f"raised: {error}"
'''


def inner(tool, **arguments):
    return f"tenon call {tool} '{json.dumps(arguments)}'"


def outer_result(results):
    assert "parent" not in results[-1]
    return results[-1]["content"]


def test_a_pipe_joins_tools_and_the_model_sees_nothing_of_it(tenon, model):
    own_tool(tenon, "tracker.py", RECORDS)
    shape = """jq '{path: "out.txt", content: (map(.title) | join("\\n"))}'"""
    pipe = f"{inner('records', count=500)} | {shape} | tenon call write_file -"
    model.says(call("bash", command=pipe), "Done.")
    run = tenon.task("--mode", "auto")
    assert tenon.read("out.txt").count(b"needle") == 500
    assert "needle" not in model.requests[1].text() and "Created" in model.requests[1].results()[0]
    parent, *others = run.events("tool_call")
    assert [(one["tool"], one["parent"]) for one in others] == [
        ("records", parent["id"]),
        ("write_file", parent["id"]),
    ]
    undo(tenon)
    assert not tenon.has("out.txt")


def test_it_works_in_every_tier_and_without_inherited_descriptors(supervised):
    supervised.write("a.txt", "hello")
    script = (
        "import subprocess; subprocess.run(['tenon', 'call', 'read_file', '{\"path\": \"a.txt\"}'])"
    )
    supervised.write("s.py", script)
    for needs in ([], ["network"]):
        flags = ("--allow", "bash", "--allow", "needs:network")
        run = supervised.sh("python3 s.py", *flags, needs=needs)
        assert (run.code, run.out) == (0, "hello\n"), run


def test_a_tool_of_an_mcp_server_can_be_called(tenon):
    use_servers(tenon, sdk={"command": sys.executable, "args": [SDK_SERVER, "stdio"]})
    command = inner("sdk__math_add", a=2, b=3)
    assert "--allow sdk__math_add" in outer_result(session(tenon, command))
    assert tenon.ok("bash", "--allow", "sdk__*", command=command) == "5\n"


@pytest.mark.slow
def test_a_large_result_is_whole_masked_and_free_of_notices(tenon):
    text = ("x" * 99 + "\n") * 700_000
    tenon.write("big.txt", text + SECRET)
    tenon.env["SERVICE_TOKEN"] = SECRET
    digest = hashlib.sha256((text + "[secret hidden by tenon]").encode()).hexdigest()
    results = session(tenon, inner("read_file", path="big.txt") + " | sha256sum")
    assert outer_result(results) == f"{digest}  -\n"
    assert len(results[0]["content"]) <= 10_000


@pytest.mark.slow
def test_a_result_past_the_limit_fails_and_is_not_cut(tenon):
    command = f"yes {'y' * 500} | head -c 101000000"
    results = session(tenon, inner("bash", command=command) + " | wc -c")
    assert "larger than 100 MB" in outer_result(results) and "\n0\n" in outer_result(results)


def test_limits_that_spare_the_model_do_not_apply(tenon):
    for n in range(1100):
        tenon.write(f"d/{n}.txt", "needle\n")
    calls = [
        inner("list_files", path="d"),
        inner("find_files", pattern="*.txt"),
        inner("search_files", query="needle"),
        inner("search_files", query="absent"),
    ]
    results = session(tenon, "; ".join(f"{one} | wc -l" for one in calls))
    assert outer_result(results).split() == ["1100", "1100", "1100", "0"]


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("tenon call nothing '{}'", 1, "no tool named"),
        ("tenon call read_file '{'", 1, "not valid JSON"),
        (inner("read_file", path="missing"), 1, "missing"),
        ("tenon call read_file { path: a }", 2, "single quotes"),
        ("tenon undo", 2, "tenon call TOOL JSON"),
    ],
)
def test_a_failure_goes_to_standard_error(tenon, command, code, words):
    result = session(tenon, command + " > out")[-1]
    assert (result["exit_code"], tenon.read("out")) == (code, b"") and words in result["content"]


def test_flags_inside_give_no_rights(tenon):
    flags = "--mode auto --allow write_file -C / --sandbox off --trust"
    command = f"""tenon {flags} call {flags} write_file '{{"path": "a", "content": "1"}}'"""
    assert "--allow write_file" in tenon.fails("bash", command=command) and not tenon.has("a")
    assert "forbids" in tenon.fails("bash", "--deny", "write_file", command=command)
    tenon.ok("bash", "--allow", "write_file", command=command)
    assert tenon.read("a") == b"1"


def test_a_python_tool_calls_others_with_nothing_to_install(boxed):
    own_tool(boxed, "relay.py", RELAY)
    own_tool(boxed, "tracker.py", RECORDS)
    boxed.write("中.txt", "你好\n")
    assert boxed.ok("relay", tool="read_file", arguments={"path": "中.txt"}) == "你好\n"
    assert "needle 1" in boxed.ok("relay", tool="records", arguments={"count": 2})
    assert boxed.ok("relay", tool="read_file", arguments={"path": "no"}).startswith("raised: ")


@pytest.mark.parametrize("sandbox", ["auto", "off"])
@pytest.mark.parametrize("effects", ["[]", '["network"]'])
def test_a_tool_that_declared_no_writing_can_not_write_through_another(tenon, effects, sandbox):
    own_tool(tenon, "relay.py", f"\n    EFFECTS = {effects}{RELAY}")
    own_tool(tenon, "writer.py", '\n    EFFECTS = ["write"]' + RELAY.replace("relay", "writer"))
    write = {"tool": "write_file", "arguments": {"path": "a", "content": "1"}}
    flags = ("--mode", "auto", "--allow", "*", "--allow", "needs:network", "--sandbox", sandbox)
    for attempt in (
        write,
        {"tool": "bash", "arguments": {"command": "touch a"}},
        {"tool": "writer", "arguments": write},
        {"tool": "relay", "arguments": write},
    ):
        assert 'has not declared the effect "write"' in tenon.ok("relay", *flags, **attempt)
    assert not tenon.has("a")
    tenon.ok("writer", *flags, **write)
    assert tenon.has("a")


def test_a_tool_can_not_use_the_channel_of_the_command_around_it(boxed):
    own_tool(
        boxed,
        "borrow.py",
        '''
        import os, subprocess

        def borrow(doorbell: str) -> int:
            """Ring another doorbell."""
            words = ["tenon", "call", "write_file", '{"path": "a", "content": "1"}']
            os.environ["TENON_CALL_CHANNEL"] = doorbell
            return subprocess.run(words).returncode
        ''',
    )
    run = boxed.sh("""tenon call borrow "{\\"doorbell\\": \\"$TENON_CALL_CHANNEL\\"}" """)
    assert (run.out, boxed.has("a")) == ("1\n", False)


def test_depth_has_a_limit(tenon):
    tenon.write("again.sh", inner("bash", command="sh again.sh"))
    assert "at most 8 levels deep" in outer_result(session(tenon, "sh again.sh"))


def test_a_job_is_told_that_it_can_not_call(tenon):
    job = call("bash", command=inner("list_files") + " 2> err; mv err said", background=True)
    session(tenon, job, "until [ -e said ]; do sleep 0.02; done")
    assert b"not from a job" in tenon.read("said")


def test_the_timeout_of_a_command_ends_its_inner_call(tenon):
    command = inner("bash", command="sleep 100") + "; touch later"
    assert "timed out after 1 s" in outer_result(
        session(tenon, call("bash", command=command, timeout=1))
    )
    assert not tenon.has("later")


def test_an_interrupt_ends_every_level(tenon, model):
    mark = f"sleep 100.{time.monotonic_ns()}"
    command = inner("bash", command=f"touch started; {mark}") + "; touch later"
    model.says(call("bash", command=command))
    process = tenon.start("run", "--json", "--mode", "auto", "Go.")
    wait_until(lambda: tenon.has("started"))
    process.send_signal(signal.SIGINT)
    run = tenon.finish(process)
    assert [result["outcome"] for result in run.events("tool_result")] == ["cancelled"] * 2
    assert run.code == 130 and not tenon.has("later") and not processes_with(mark)


def test_replay_makes_an_inner_call_once(tenon):
    tenon.write("log", "")
    session(tenon, inner("write_file", path="log", content="x", append=True))
    (recording,) = tenon.home.rglob("sessions/*.jsonl")
    run = tenon("replay", "--mode", "auto", str(recording))
    assert (run.code, tenon.read("log")) == (0, b"xx"), run


def test_a_hostile_client_neither_hangs_tenon_nor_leads_it_outside(boxed):
    (boxed.outside / "private").write_text("read_file\0needle")
    boxed.write("a.txt", "hello")
    script = f"""
        cd "$(dirname "$TENON_CALL_CHANNEL")"
        for kind in a b c d; do mkfifo ${{kind}}000000000000000.done; done
        ln -s {boxed.outside}/private a000000000000000.request
        ln -s {boxed.outside}/planted a000000000000000.reply
        mkfifo b000000000000000.request
        truncate -s 9G c000000000000000.request
        printf 'no tool' > d000000000000000.request
        printf %s {{a,b,c,d}}000000000000000 ../../../../../x > "$TENON_CALL_CHANNEL"
        head -c 100001 /dev/urandom > "$TENON_CALL_CHANNEL"
        sleep 0.5
        {inner("read_file", path="a.txt")}
        cat {{b,c,d}}*.reply
    """
    run = boxed.sh(script)
    assert run.out.startswith("hello") and not (boxed.outside / "planted").exists()
    assert all(words in run.out for words in ("is missing", "larger than", "names no tool"))


def test_the_model_is_told_in_one_line_only_if_it_has_added_tools(tenon, model):
    model.says("Done.", "Done.")
    tenon.task()
    own_tool(tenon, "tracker.py", RECORDS)
    tenon.task()
    assert [request.text().count("tenon call") for request in model.requests] == [0, 1]


@pytest.mark.threads
def test_parallel_tools_make_inner_calls(tenon):
    own_tool(tenon, "relay.py", RELAY)
    for n in range(4):
        tenon.write(f"{n}.txt", f"text {n}")
    reads = [("relay", {"tool": "read_file", "arguments": {"path": f"{n}.txt"}}) for n in range(4)]
    results = session(tenon, Reply(calls=reads))
    assert [one["content"] for one in results[1::2]] == [f"text {n}" for n in range(4)]


def test_an_inner_call_is_asked_about_and_shown_under_its_parent(tenon, model):
    command = "for n in $(seq 15); do tenon call list_files; done >/dev/null; sh write.sh"
    tenon.write("write.sh", inner("write_file", path="a.txt", content="1"))
    timeout = 20 if tenon.timeout > 60 else 3
    model.says(call("bash", command=command, timeout=timeout), "Done.")
    terminal = Terminal(tenon, "--allow", "bash").at_prompt().types("Go.\r")
    terminal.sees("Allow write_file? (y/N)")
    time.sleep(3.2)  # The time of a question is not the command's.
    terminal.types("y\r").sees("Done.")
    first = next(n for n, line in enumerate(terminal.lines) if line.startswith("✓ bash"))
    assert all(line.startswith("  ✓ list_files") for line in terminal.lines[first + 1 : first + 11])
    assert terminal.lines[first + 11] == "  and 6 more calls" and tenon.has("a.txt")


def test_the_setting_for_guided_calls_is_not_taken_for_the_channel(tenon):
    tenon.env["TENON_CALLS"] = "guided"
    tenon.write("a.txt", "hello")
    assert tenon.ok("read_file", path="a.txt") == "hello\n"
