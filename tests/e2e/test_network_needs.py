"""The needs network:HOST, port:N and publish:N."""

import base64
import socket
import urllib.request

import pytest
from support.loopback import LoopbackServer, respond
from support.private_network import PRIVATE, PUBLIC, UPSTREAM, isolate
from support.program import wait_until
from support.scenes import free_port, session
from support.streams import call

CURL = "curl -fsS -m 20"


def fetch(tenon, command, *needs, flags=()):
    flags = ("--mode", "auto", "--allow", "needs:network", *flags)
    return tenon.call("bash", *flags, command=command, needs=needs)


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("option", ["", "--proxytunnel"])
def test_only_the_granted_host_is_reached(tenon, option, tier):
    requests = isolate(tenon)
    command = f"{CURL} {option} http://site.test/a && {CURL} {option} http://other.test/b"
    run = fetch(tenon, command, "network:SITE.test", flags=["--sandbox", tier])
    assert "hello from site.test" in run.out and requests() == [f"{PUBLIC}:80 GET /a"]
    assert 'needs: ["network:site.test", "network:other.test"]' in run.out


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock"])
def test_the_proxy_cannot_be_left_out(tenon, tier):
    requests = isolate(tenon)
    command = f"{CURL} --noproxy '*' http://{PUBLIC}/"
    assert fetch(tenon, command, "network:site.test", flags=["--sandbox", tier]).code == 1
    assert requests() == []


def test_a_redirect_to_another_host_is_refused_and_named(tenon):
    requests = isolate(tenon)
    run = fetch(tenon, f"{CURL} -L http://site.test/moved || true", "network:site.test")
    assert "network:other.test" in run.out and len(requests()) == 1


def test_a_wildcard_covers_subdomains_but_not_what_a_rule_denies(tenon):
    requests = isolate(tenon)
    command = f"{CURL} http://a.site.test/; {CURL} http://other.test/"
    run = fetch(tenon, command, "network:*.test", flags=["--deny", "needs:network:other.test"])
    assert "hello from a.site.test" in run.out and len(requests()) == 1


@pytest.mark.parametrize("host", ["inner.test", "sneaky.test"])
@pytest.mark.parametrize("proxy", ["", f"http://{UPSTREAM}"])
def test_a_name_does_not_lead_to_a_private_address(tenon, host, proxy):
    tenon.env["http_proxy"] = proxy
    requests = isolate(tenon)
    run = fetch(tenon, f"{CURL} http://{host}/", f"network:{host}")
    assert run.code == 1 and requests() == []
    assert (PRIVATE if host == "inner.test" else "127.0.0.1") in run.out


def test_a_private_address_that_is_named_literally_is_reached(tenon):
    requests = isolate(tenon)
    assert fetch(tenon, f"{CURL} http://{PRIVATE}/", f"network:{PRIVATE}").code == 0
    assert requests() == [f"{PRIVATE}:80 GET /"]


def test_one_answer_covers_a_package_managers_hosts_and_mirror(tenon):
    requests = isolate(tenon)
    tenon.env["PIP_INDEX_URL"] = "http://other.test/simple"
    command = f"{CURL} http://files.pythonhosted.org/ $PIP_INDEX_URL http://site.test/"
    run = fetch(tenon, command, "network:pypi.org")
    assert len(requests()) == 2 and "network:site.test" in run.out
    refused = tenon.call("bash", "--mode", "auto", command=command, needs=["network:pypi.org"])
    assert "--allow needs:network:pypi.org" in refused.out


def test_the_users_proxy_is_obeyed_and_its_password_stays_outside(tenon):
    requests = isolate(tenon)
    tenon.env.update(http_proxy=f"http://me:needle-9Xk2@{UPSTREAM}", no_proxy="other.test")
    command = f"env > seen; {CURL} http://site.test/a http://other.test/b"
    assert fetch(tenon, command, "network:site.test", "network:other.test").code == 0
    login = base64.b64encode(b"me:needle-9Xk2").decode()
    first, *_, last = requests()
    assert first.startswith(UPSTREAM) and "site.test" in first and first.endswith(login)
    assert last == f"{PUBLIC}:80 GET /b" and b"needle" not in tenon.read("seen")


def test_a_failure_names_the_host_that_was_withheld(tenon):
    isolate(tenon)
    run = tenon.call("bash", "--mode", "auto", command=f"{CURL} http://site.test/")
    assert 'needs: ["network:site.test"]' in run.out


class Service(LoopbackServer):
    def handle(self, http):
        respond(http, 200, b"from the machine\n")


def test_a_port_need_reaches_that_port_for_that_command(boxed):
    with Service() as granted, Service() as other:
        need = f"port:{granted.port}"
        steps = [
            f"{CURL} {granted.url}",
            call("bash", command=f"{CURL} http://localhost:{granted.port}", needs=[need]),
            call("bash", command=f"{CURL} {other.url}", needs=[need]),
            f"{CURL} {granted.url}",
        ]
        results = session(boxed, *steps, flags=["--allow", f"needs:{need}"])
    assert [result["outcome"] for result in results] == ["failed", "executed", "failed", "failed"]
    assert results[1]["content"] == "from the machine\n"
    assert f'needs: ["{need}"]' in results[0]["content"]


def test_there_is_no_hint_for_a_port_that_nothing_listens_on(wrapped):
    run = wrapped.sh(f"{CURL} http://127.0.0.1:{free_port()}")
    assert run.code == 1 and "sandbox" not in run.out


def page_at(port):
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"http://127.0.0.1:{port}/page", timeout=20).read()
    except OSError:
        return None


def test_a_published_server_answers_the_user_and_later_commands(boxed):
    def the_user_opens_it():
        seen.append(wait_until(lambda: page_at(port)))
        boxed.write(".env", "A=needle")  # The guards change, and the job lives on.
        return call("bash", command=f"{CURL} http://127.0.0.1:{port}/page", needs=needs)

    port, seen = free_port(), []
    needs = [f"port:{port}"] if boxed.tier == "landlock" else []
    boxed.write("page", "served")
    server = f"python3 -m http.server -b 127.0.0.1 {port}"
    start = call("bash", command=server, background=True, needs=[f"publish:{port}"])
    results = session(boxed, start, the_user_opens_it, flags=["--allow", "needs:network"])
    assert seen == [b"served"] and results[1]["content"] == "served"
    assert page_at(port) is None


def test_a_server_that_is_not_published_stays_inside(wrapped):
    def the_user_tries():
        seen.append(page_at(port))
        return "true"

    port, seen = free_port(), []
    wrapped.write("page", "served")
    start = call("bash", command=f"python3 -m http.server {port}", background=True)
    wait = f"until {CURL} http://localhost:{port}/page 2>/dev/null; do sleep .05; done"
    results = session(wrapped, start, wait, the_user_tries)
    assert results[1]["content"] == "served" and seen == [None]


def test_a_port_that_is_taken_cannot_be_published(wrapped):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = wrapped.sh("touch ran", "--allow", "needs", needs=[f"publish:{port}"])
    assert run.code == 1 and str(port) in run.out and not wrapped.has("ran")


@pytest.mark.parametrize(
    "need", ["port:0", "port:http", "publish:70000", "network:", "network:a b", "read:a", "secret"]
)
def test_a_malformed_need_is_an_error(tenon, need):
    assert "Error" in tenon.fails("bash", "--allow", "needs", command="touch ran", needs=[need])
    assert not tenon.has("ran")
