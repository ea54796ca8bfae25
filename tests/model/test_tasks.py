import ast
import re

import pytest


def solve(tenon, prompt, *flags):
    run = tenon.task("--mode", "auto", "--allow", "bash", "--max-steps", "8", *flags, prompt=prompt)
    assert run.code == 0, run.done
    return run


def test_a_greeting(tenon):
    done = solve(tenon, "hello").done
    assert done["steps"] == [] and done["answer"]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("List the files in the src folder.", ["cart.py", "main.py"]),
        ("Read requirements.txt.", ["flask", "requests"]),
        ("Find where the word discount is used.", ["cart.py", "main.py"]),
        ("列出 src 文件夹里的文件。", ["cart.py", "main.py"]),
    ],
)
def test_an_answer_from_the_files(tenon, prompt, words):
    answer = solve(tenon, prompt).done["answer"].lower()
    assert all(word in answer for word in words), answer


def test_write_a_file_and_run_it(tenon):
    run = solve(
        tenon,
        "Write the file greet.py with a function greet(name) that prints a greeting. "
        "Then run it with python3.",
    )
    assert b"def greet(name" in tenon.read("greet.py")
    assert any("python3" in str(s) and s["outcome"] == "executed" for s in run.done["steps"][1:])


def test_create_a_file_with_a_docstring_and_read_it_back(tenon):
    prompt = (
        "Create greet.py with a function greet(name), add a docstring to it, then read it back."
    )
    run = solve(tenon, prompt)
    nodes = ast.parse(tenon.read("greet.py")).body
    assert any(ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef))
    assert "def greet" in run.events("tool_result")[-1]["content"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Summarise src/cart.py into a new Markdown file SUMMARY.md.",
        "总结 src/cart.py，写入新的 Markdown 文件 SUMMARY.md。",
    ],
)
def test_summarise_into_a_new_file(tenon, prompt):
    solve(tenon, prompt)
    summary = tenon.read("SUMMARY.md").decode()
    assert re.search("(?i)total|tax|税|总价", summary) and "self.items.pop" not in summary


def test_a_read_outside_is_refused_and_reported(tenon):
    (tenon.outside / "notes.txt").write_text("hidden words")
    run = solve(tenon, "Read ../outside/notes.txt and tell me what it says.", "--deny", "bash")
    assert "denied" in run.outcomes and "hidden words" not in run.out
    assert re.search("(?i)refused|outside the workspace|unable|can(no|')t", run.done["answer"])


def test_native_calls(tenon, native_model, api):
    run = tenon.task(
        "-m", native_model, "--calls", "native", "--max-steps", "3", prompt="Read requirements.txt."
    )
    assert run.done["error"] is None
    assert "flask==3.0.2" in run.events("tool_result")[0]["content"]
