"""Calls that overlap, instructions, skills, plans and sub-agents."""

import json
import signal

import pytest
from support.model_server import Partial, failure
from support.program import SANITIZER, wait_until
from support.scenes import PRIVATE_KEY, own_tool
from support.streams import Reply, call

pytestmark = pytest.mark.threads

MEETING = '''
import os, time
def meet(name: str, count: int) -> str:
    """Wait until `count` calls have begun, and say how many had."""
    os.makedirs("/tmp/met", exist_ok=True)
    open(f"/tmp/met/{name}", "w").close()
    while len(os.listdir("/tmp/met")) < count:
        time.sleep(0.01)
    return f"{name} {len(os.listdir('/tmp/met'))}"
TIMEOUT = 20
'''


def test_reads_overlap_with_results_in_call_order(tenon, model):
    own_tool(tenon, "meet.py", MEETING)
    model.says(Reply(calls=[("meet", {"name": name, "count": 8}) for name in "abcdefgh"]), "Done.")
    run = tenon.task()
    assert model.requests[1].results() == [f"{name} 8" for name in "abcdefgh"]
    calls, results = run.events("tool_call"), run.events("tool_result")
    assert [event["id"] for event in calls] == [event["id"] for event in results]


def test_no_more_than_eight_at_once(tenon, model):
    own_tool(tenon, "meet.py", MEETING.replace("20", "3"))
    model.says(Reply(calls=[("meet", {"name": name, "count": 9}) for name in "abcdefghi"]), "Done.")
    outcomes = tenon.task().outcomes
    assert "failed" in outcomes[:8]  # The ninth began only when one had run out of time.


def test_a_write_runs_alone_between_reads(tenon, model):
    tenon.write("a", "old")
    reads = [("read_file", {"path": "a"}), ("search_files", {"query": "e"})] * 10
    model.says(
        Reply(calls=[*reads, ("bash", {"command": "sleep 0.2; printf new > a"}), *reads]), "Done."
    )
    tenon.task("--mode", "auto")
    results = model.requests[1].results()
    assert (
        results[:20] == ["old", "[No matches.]"] * 10 and results[21:] == ["new", "a:1: new\n"] * 10
    )


def test_an_interrupt_gives_each_overlapping_call_its_result(tenon, model):
    own_tool(tenon, "meet.py", MEETING)
    model.says(Reply(calls=[("meet", {"name": name, "count": 99}) for name in "abcdefghij"]))
    process = tenon.start("run", "--json", "Go.")
    next(line for line in process.stdout if b"tool_call" in line)
    process.send_signal(signal.SIGINT)
    assert json.loads(process.stdout.readlines()[-1])["status"] == "interrupted"
    steps = json.loads(tenon("show", "--json").out)["tasks"][0]["steps"]
    assert [step["outcome"] for step in steps] == ["cancelled"] * 10


def test_the_first_request_is_small(tenon, model, api):
    model.says("Hello.")
    tenon.task()
    assert model.requests[0].size < 7000 and '"task"' in json.dumps(model.requests[0].body)


def test_agents_md_joins_the_system_prompt(tenon, model):
    (tenon.home / ".config/tenon").mkdir(parents=True)
    (tenon.home / ".config/tenon/AGENTS.md").write_text("Be brief.")
    tenon.write("agents.md", "\ufeff用 pytest。\r\nNo tabs.\r\n")
    model.says("Hello.")
    tenon.task()
    system = model.requests[0].messages[0]["content"]
    assert system.index("Be brief.") < system.index(":\n用 pytest。\nNo tabs.")


@pytest.mark.parametrize("fault", ["outside", "secret", "large", "GBK"])
def test_an_agents_md_that_cannot_be_used_is_a_warning(tenon, model, fault):
    targets = {"outside": tenon.outside / "a", "secret": tenon.workspace / ".env"}
    content = {"large": b"needle " * 40_000, "GBK": "needle 中文".encode("gbk")}
    if fault in targets:
        targets[fault].write_text("A=needle")
        (tenon.workspace / "AGENTS.md").symlink_to(targets[fault])
    else:
        tenon.write("AGENTS.md", content[fault])
    model.says("Hello.")
    assert "AGENTS.md is left out" in tenon.task().err and "needle" not in model.requests[0].text()


def test_skills_are_listed_and_loaded_when_asked_for(tenon, model):
    tenon.write(
        ".agents/skills/release/SKILL.md",
        "---\r\nname: release\r\ndescription: >\r\n  Cut a\r\n  release.\r\n---\r\nTag it.",
    )
    tenon.write(".agents/skills/broken/SKILL.md", "No front matter.")
    own = tenon.home / ".agents/skills/notes"
    own.mkdir(parents=True)
    (own / "SKILL.md").write_text('---\ndescription: "Notes: 写笔记"\n---\nSee form.md.')
    (own / "form.md").write_text("The form.")
    (own / "out.md").symlink_to(tenon.write("../outside/a", "outside"))
    names = [{"name": "release"}, {"name": "notes", "file": "form.md"}, {"name": "relase"}]
    names += [{"name": "notes", "file": file} for file in ("out.md", "../../../../outside/a")]
    model.says(Reply(calls=[("skill", arguments) for arguments in names]), "Done.")
    run = tenon.task()
    first = json.dumps(model.requests[0].body, ensure_ascii=False)
    assert "- release: Cut a release." in first and "- notes: Notes: 写笔记" in first
    assert "Tag it." not in first and "broken/SKILL.md:1" in run.err
    assert run.outcomes == ["executed", "executed", "failed", "denied", "denied"]
    loaded, form, misspelt, *_ = model.requests[1].results()
    assert "Tag it." in loaded and form == "The form." and 'mean "release"' in misspelt


def plan(*statuses):
    items = [{"text": f"第{n}步", "status": status} for n, status in enumerate(statuses, 1)]
    return call("todo", items=items)


def test_the_user_sees_the_plan(tenon, model):
    model.says(plan("done", "in_progress", "pending"), plan("later"), "Done.")
    run = tenon("run", "Go.")
    assert (
        "[x] 第1步\n  [>] 第2步\n  [ ] 第3步" in run.err
        and "in_progress" in model.requests[2].results()[1]
    )


def test_the_latest_plan_outlasts_compactions_and_a_resume(tenon, model):
    for name in range(12):
        tenon.write(str(name), "word " * 1000)
    reads = [call("read_file", path=str(name)) for name in range(12)]
    for reply in reads:
        reply.input_tokens = 0
    steps = [
        plan("pending", "pending"),
        plan("done", "pending"),
        *reads[:6],
        "Half.",
        *reads[6:],
        "Done.",
    ]
    model.says(*[lambda request: steps.pop(0) if "tools" in request.body else "A summary."] * 40)
    runs = [tenon.task("--context-window", "8000", *flags) for flags in ([], ["--continue"])]
    assert all("compaction" in run.notices for run in runs) and len(runs[0].events("plan")) == 2
    text = model.requests[-1].text()
    assert "[done] 第1步" in text and "[pending] 第1步" not in text and '"todo"' not in text


def test_a_sub_agent_has_a_fresh_context_and_is_counted_and_undone(tenon, model, api):
    model.says(call("write_file", path="a", content="1"), call("task", prompt="Write b."))
    model.says(call("bash", command="echo 2 > b"), "Wrote b.", "All done.")
    run = tenon.task("--mode", "auto", prompt="The parent's task.")
    helper, parent = model.requests[3:]
    assert "Write b." in helper.text() and "parent's task" not in helper.text()
    assert parent.results()[1:] == ["Wrote b."] and "echo" not in parent.text()
    assert (run.done["steps_used"], run.done["usage"]["input_tokens"]) == (5, 500)
    assert [step["tool"] for step in run.done["steps"]] == ["write_file", "bash", "task"]
    assert "".join(event["text"] for event in run.events("text")) == "All done."
    assert [event["step"] for event in run.events("step")] == [1, 2, 3, 4, 5]
    assert json.loads(tenon("show", "--json").out)["tasks"][0]["steps_used"] == 5
    assert tenon("undo").code == 0 and list(tenon.workspace.iterdir()) == []
    assert tenon("replay", "--mode", "auto", run.events("session")[0]["id"]).code == 0
    assert tenon.read("b") == b"2\n"


def test_a_sub_agent_has_no_more_rights_and_no_sub_agents(tenon, model):
    calls = [("write_file", {"path": "a", "content": ""}), ("read_file", {"path": "private"})]
    model.says(call("task", prompt="Go."), Reply(calls=[*calls, ("task", {"prompt": "Deeper."})]))
    model.says("Refused.", "Done.")
    tenon.write("private")
    assert tenon.task("--deny", "*:private").outcomes == ["denied", "denied", "failed", "executed"]
    assert '"task"' not in json.dumps(model.requests[1].body["tools"])


def test_a_sub_agent_shares_the_step_limit(tenon, model):
    model.says(call("task", prompt="Go."), *(call("path_info", path=name) for name in "ab"))
    model.says("Half of it.", "The helper did half.")
    run = tenon.task("--max-steps", "4")
    assert (run.code, run.done["steps_used"], run.outcomes[-1]) == (0, 4, "failed")
    assert "Half of it." in model.requests[-1].results()[0]


def test_a_sub_agent_that_fails_or_is_interrupted(tenon, model):
    model.says(call("task", prompt="One."), failure(400, "No good"), call("task", prompt="Two."))
    model.says(Partial(Reply("Slow"), 2, hang=True))
    process = tenon.start("run", "--json", "Go.")
    wait_until(lambda: len(model.requests) == 4)
    process.send_signal(signal.SIGINT)
    run = tenon.finish(process)
    assert (run.code, run.outcomes) == (130, ["failed", "cancelled"])


@pytest.mark.parametrize(("flags", "offered"), [([], False), (["--tools", "*"], True)])
def test_a_small_model_organises_only_if_it_is_told_to(tenon, model, flags, offered):
    model.says("Hello.")
    tenon.task("--calls", "guided", *flags)
    assert ("todo(" in model.requests[0].text()) == offered


def test_a_parent_does_not_overwrite_its_sub_agents_work_unawares(tenon, model):
    tenon.write("a", "old")
    model.says(call("read_file", path="a"), call("task", prompt="Edit a."))
    model.says(call("edit_file", path="a", old_text="old", new_text="new"), "Edited.")
    model.says(call("write_file", path="a", content="stale"), "Done.")
    assert tenon.task("--mode", "auto").outcomes[-1] == "failed" and tenon.read("a") == b"new"


def test_a_long_skill_comes_in_parts(tenon):
    tenon.write(
        ".agents/skills/big/SKILL.md", "---\ndescription: Big.\n---\n" + "x" * 20_000 + "END"
    )
    first, second = (
        tenon.ok("skill", "--context-window", "16384", name="big", part=n) for n in (1, 2)
    )
    assert "part=2" in first and "END" in second and (first + second).count("xxxx") > 4990


def test_another_letter_case_gets_a_skills_file_past_no_check(tenon):
    for folder in (tenon.home / ".agents/skills/mine", tenon.workspace / ".agents/skills/ours"):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text("---\ndescription: One.\n---\n")
        (folder / "server.pem").write_text(PRIVATE_KEY)
        (folder / "link.txt").symlink_to(tenon.write("../outside/a", "needle"))
        for file in ("server.pem", "SERVER.PEM", "link.txt", "LINK.TXT"):
            assert "needle" not in tenon.fails("skill", name=folder.name, file=file)
    tenon.write(".agents/skills/ours/notes.txt", "needle")
    for file in ("notes.txt", "NOTES.TXT"):
        tenon.fails("skill", "--deny", "*:**/notes.txt", name="ours", file=file)


def test_reads_run_in_turn_where_no_thread_can_be_started(tenon, model):
    # Its own first two threads are for signals and the status line. ThreadSanitizer adds one.
    first = 4 if SANITIZER == "tsan" else 3
    tenon.wrapper = ["strace", "-qo/dev/null", f"-einject=clone,clone3:error=EAGAIN:when={first}+"]
    model.says(Reply(calls=[("read_file", {"path": tenon.write(n, n).name}) for n in "ab"]), "Ok.")
    assert tenon.task("--sandbox", "off").code == 0 and model.requests[1].results() == ["a", "b"]
