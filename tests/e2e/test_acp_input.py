"""What an editor sends to `tenon acp`: files, folders, servers and bad requests."""

import base64
import json
import sys

import pytest
from acp import schema
from support.editor import Editor
from support.mcp_servers import SDK_SERVER, sdk_over_http
from support.model_server import Partial
from support.pictures import pdf, picture, sent_images
from support.streams import Reply, call

pytestmark = pytest.mark.threads
SECRET = "sk-0123456789abcdefghij"


@pytest.fixture
def auto(tenon, model):
    with Editor(tenon, "--mode", "auto") as started:
        started.new()
        yield started


def link(path):
    return {"type": "resource_link", "name": path.name, "uri": path.as_uri()}


def buffer(path, text, part=""):
    return {"type": "resource", "resource": {"uri": path.as_uri() + part, "text": text}}


def test_files_buffers_and_images_in_a_prompt(tenon, model, auto):
    saved, edited = tenon.write("有 空#1.txt", "saved text"), tenon.write("b.py", "on the disk")
    paper = tenon.write("p.pdf", pdf("printed words"))
    image = {"type": "image", "data": base64.b64encode(picture()).decode(), "mimeType": "image/png"}
    blob = {"uri": paper.as_uri(), "blob": base64.b64encode(paper.read_bytes()).decode()}
    page = {"type": "resource_link", "name": "page", "uri": "https://example.invalid/a"}
    model.says("Seen.")
    auto.prompt(
        "Compare ",
        link(saved),
        " with",
        buffer(edited, "not saved", "#L1:2"),
        image,
        {"type": "resource", "resource": blob},
        page,
    )
    sent = model.requests[0].text()
    assert "Compare @有 空#1.txt with @b.py#L1:2 @p.pdf https://example.invalid/a" in sent
    assert all(words in sent for words in ("saved text", "not saved", "printed words"))
    assert "on the disk" not in sent and len(sent_images(model.requests[0].body)) == 1


def test_the_boundary_the_rules_and_masking_hold(tenon, model):
    (tenon.outside / "private").write_text("needle")
    dotenv = tenon.write(".env", f"SERVICE_TOKEN={SECRET}\n")
    denied = tenon.write("no/a.txt", "needle")
    model.says(call("bash", command=f"cat {tenon.outside}/private"))
    model.says(call("write_file", path="c.txt", content="more\n", append=True), "Done.")
    tenon.write("c.txt", f"{SECRET}\n")
    with Editor(tenon, "--mode", "auto", "--deny", "read_file:no/**") as editor:
        editor.new()
        editor.prompt(
            link(tenon.outside / "private"),
            buffer(denied, "needle"),
            buffer(dotenv, dotenv.read_text()),
            buffer(tenon.workspace / "c.txt", SECRET),
        )
        assert "more" in editor.says("/diff")
    everything = model.requests[-1].text() + json.dumps(editor.messages)
    assert "needle" not in everything and SECRET not in everything
    assert editor.calls()[-1]["content"][0]["type"] == "diff"


def test_additional_folders(tenon, model, auto):
    model.says(call("write_file", path=str(tenon.outside / "a"), content="x"), "Done.")
    auto.new(additional_directories=[str(tenon.outside)])
    auto.prompt("Go.")
    assert (tenon.outside / "a").exists() and "removed" in auto.says("/undo")


def test_mcp_servers_of_the_client(tenon, model):
    seen = tenon.outside / "seen"
    script = f'printf %s "$WORD" > {seen}; exec {sys.executable} {SDK_SERVER} stdio'
    variables = [schema.EnvVariable(name="WORD", value="${HOME}")]
    local = schema.McpServerStdio(
        name="near", command="/bin/sh", args=["-c", script], env=variables
    )
    model.says(call("near__math_add", a=1, b=2), call("far__math_add", a=3, b=4), "Done.")
    with sdk_over_http(tenon, "http") as port, Editor(tenon) as editor:
        url = f"http://127.0.0.1:{port}/mcp"
        editor.answers = ["allow_once"] * 2
        editor.new(
            mcp_servers=[local, schema.HttpMcpServer(type="http", name="far", url=url, headers=[])]
        )
        editor.prompt("Go.")
    assert model.requests[-1].results() == ["3", "7"] and seen.read_text() == "${HOME}"


def test_warnings_are_notices_for_an_editor_that_has_them(tenon, model):
    model.says("Hello.")
    with Editor(tenon, "--pass-env", "UNSET", capabilities={"session": {"notices": {}}}) as editor:
        editor.new()
        assert editor.says("Go.") == "Hello."
    assert "UNSET" in editor.updates("notice")[0]["title"]


@pytest.mark.parametrize(
    ("method", "parameters", "code"),
    [
        ("session/new", {"cwd": "relative", "mcpServers": []}, -32602),
        ("session/new", {"cwd": "/no/such/folder", "mcpServers": []}, -32602),
        ("session/new", None, -32602),
        ("session/prompt", {"sessionId": "none", "prompt": []}, -32002),
        ("session/prompt", {"prompt": []}, -32602),
        ("session/prompt", {"prompt": [{"type": "audio", "data": ""}]}, -32602),
        ("session/prompt", {"prompt": [{"type": "image", "data": "?"}]}, -32602),
        ("session/list", {"cursor": "nonsense"}, -32602),
        ("_unknown", {}, -32601),
    ],
)
def test_a_bad_request_gets_an_error_and_the_rest_goes_on(model, auto, method, parameters, code):
    auto.send(b"not JSON")
    auto.send({"method": "unknown/notification"})
    given = parameters and {"sessionId": auto.session, **parameters}
    auto.send({"id": "a-string", "method": method, "params": given})
    assert auto.response_to("a-string")["error"]["code"] == code
    model.says("Fine.")
    assert auto.says("Go.") == "Fine."


def test_a_retry_that_has_only_a_call_withdraws_the_text(model, auto):
    model.says(Partial(Reply("I will delete it all."), 5), call("list_files"), "Done.")
    assert "withdrawn" in auto.says("Go.")


def test_secrets_stay_out_of_the_title_and_of_unsaved_buffers(tenon, model, auto):
    tenon.write(".env", "DB_PASSWORD=hunter2hunter2xyz")
    model.says("Done.")
    auto.prompt("Use hunter2hunter2xyz", buffer(tenon.workspace / ".env.local", "A_KEY=needle"))
    assert auto.updates("session_info_update") and "hunter2" not in json.dumps(auto.messages)
    assert "needle" not in model.requests[0].text()


def test_half_a_character_in_a_prompt(model, auto):
    model.says("Done.")
    prompt = [{"type": "text", "text": "😀\ud83d \\ud83d \ude00"}]
    auto.send(
        {
            "id": "a",
            "method": "session/prompt",
            "params": {"sessionId": auto.session, "prompt": prompt},
        }
    )
    assert auto.response_to("a")["result"]["stopReason"] == "end_turn"
    assert model.requests[0].messages[-1]["content"].endswith("😀\ufffd \\ud83d \ufffd")
