"""web_fetch: what it gives, and where it may go."""

import gzip
import re

import pytest
from support.loopback import LoopbackServer, respond
from support.pictures import pdf, picture
from support.private_network import PRIVATE, PUBLIC, UPSTREAM, isolate
from support.scenes import own_tool, session
from support.screen import Terminal
from support.streams import call


class Site(LoopbackServer):
    def __init__(self):
        self.pages, self.requests = {}, []

    def serves(self, body, kind="text/html", path="/", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.pages[path] = (status, body, {"Content-Type": kind, **headers})

    def handle(self, http):
        self.requests.append(http.path)
        respond(http, *self.pages.get(http.path, (404, b"No such page")))


@pytest.fixture
def site():
    with Site() as server:
        yield server


def fetch(tenon, site, path="/", **arguments):
    rule = f"needs:port:{site.port}"
    return tenon.call("web_fetch", "--allow", rule, url=site.url + path, **arguments)


def test_a_page_becomes_markdown(tenon, site):
    page = "<nav>Menu</nav><script>run()</script><h1>Guide</h1><p>See <a href=b>this</a>."
    site.serves(gzip.compress(page.encode()), path="/%E6%96%87%20a", **{"Content-Encoding": "gzip"})
    assert fetch(tenon, site, "/文 a#part").out == f"# Guide\n\nSee [this]({site.url}/b).\n"


@pytest.mark.parametrize(
    ("head", "kind", "encoding"),
    [
        ("", 'text/html; Charset="GB2312"', "gbk"),
        ("<META CHARSET=gbk>", "text/html", "gbk"),
        (
            '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">',
            "text/html",
            "gbk",
        ),
        ("<meta charset=gbk>", "text/html; charset=utf-8", "utf-8"),
        ("", "text/html; charset=gbk", "utf-16"),
        ("", "text/plain; charset=gbk", "gbk"),
        ("<meta charset=unicode>", "text/html; charset=utf8mb4", "utf-8"),
    ],
)
def test_the_declared_charset_is_used(tenon, site, head, kind, encoding):
    site.serves(f"{head}朱镕基".encode(encoding), kind)
    assert fetch(tenon, site).out == "朱镕基\n"


def test_a_long_page_comes_in_parts_that_fit_together(tenon, site):
    text = "".join(f"第 {number} 行\n" for number in range(9000))
    site.serves(text, "text/markdown")
    whole, offset = "", [0]
    while offset:
        part = fetch(tenon, site, offset=int(offset[0])).out
        whole += part.partition("\n[Cut here")[0]
        offset = re.findall(r"offset=(\d+)", part)
    assert whole == text and len(site.requests) == 3


def test_documents_and_images_are_read_and_failures_are_named(tenon, site):
    site.serves(pdf("Alpha"), "application/pdf", "/a")
    site.serves(picture(), "image/png", "/b")
    site.serves(b"PK\0\0", "application/zip", "/c")
    site.serves("<script>draw()</script>", path="/d")
    site.serves("<div>" * 200_000, path="/e")
    site.serves(gzip.compress(b"a" * 21_000_000), path="/f", **{"Content-Encoding": "gzip"})
    site.serves("", path="/g", status=302, Location="/g")
    site.serves("", path="/h", status=302, Location="file:///etc/hostname")
    expected = ["Alpha", "40x20", "not text", "JavaScript", "levels deep", "larger than 20 MB"]
    expected += ["more than 10 times", "not an http", "status 404.\nNo such page"]
    for path, words in zip("abcdefghi", expected, strict=True):
        assert words in fetch(tenon, site, "/" + path).out


@pytest.mark.parametrize(
    "url", ["file:///etc/hostname", "ftp://a.test/", "http://a:b@site.test/", "http://", ""]
)
def test_only_http_without_a_login_is_accepted(tenon, url):
    isolate(tenon)
    assert "not an http" in tenon.fails("web_fetch", url=url)


@pytest.mark.parametrize(
    "rule",
    [
        "web_fetch",
        "web_fetch:site.test",
        "web_fetch:*.test",
        "needs:network:site.test",
        "needs:network",
    ],
)
def test_a_rule_allows_a_host(tenon, rule):
    requests = isolate(tenon)
    refused = tenon.call("web_fetch", "--mode", "auto", url="http://site.test/a")
    assert "--allow web_fetch:site.test" in refused.out
    run = tenon.call("web_fetch", "--mode", "read-only", "--allow", rule, url="http://site.test/a")
    assert (run.out, run.err) == ("hello from site.test\n", "")
    assert requests() == [f"{PUBLIC}:80 GET /a"]


def test_each_redirect_is_checked(tenon):
    requests = isolate(tenon)
    url = "http://site.test/moved"
    run = tenon.call("web_fetch", "--allow", "web_fetch:site.test", url=url)
    assert "redirects to http://other.test/" in run.out and "web_fetch:other.test" in run.out
    for rule in ("web_fetch:other.test", "needs:network:other.test"):
        assert "--deny" in tenon.fails("web_fetch", "--deny", rule, url=url)
    assert len(requests()) == 3 and "hello from other.test" in tenon.ok("web_fetch", url=url)


@pytest.mark.parametrize(
    "host", ["inner.test", "sneaky.test", PRIVATE, "localhost", "127.1", "[::ffff:127.0.0.1]"]
)
def test_a_rule_for_every_host_does_not_cover_private_addresses(tenon, host):
    requests = isolate(tenon)
    assert "Refused" in tenon.fails("web_fetch", url=f"http://{host}/") and requests() == []


def test_a_private_address_is_reached_only_if_it_is_named(tenon, site):
    with Site() as other:
        site.serves("", status=302, Location=other.url)
        other.serves("Inside")
        assert "Refused" in tenon.call("web_fetch", "--allow", "needs:network", url=site.url).out
        flags = ["--allow", "needs:network", "--allow", f"web_fetch:port:{other.port}"]
        assert other.requests == [] and "Inside" in tenon.ok("web_fetch", *flags, url=site.url)
    isolate(tenon)
    url = "http://inner.test/"
    assert "private address" in tenon.fails("web_fetch", "--allow", "needs:network", url=url)
    assert "hello" in tenon.ok("web_fetch", "--allow", f"web_fetch:{PRIVATE}", url=url)


def test_the_users_proxy_is_used(tenon):
    requests = isolate(tenon)
    tenon.env["http_proxy"] = f"http://{UPSTREAM}"
    tenon.ok("web_fetch", url="http://site.test/a")
    assert requests() == [f"{UPSTREAM} GET http://site.test/a"]


def test_always_for_reading_opens_nothing_to_commands(tenon, model, site):
    site.serves("Hello")
    command = call("bash", command=f"curl {site.url}", needs=[f"port:{site.port}"])
    model.says(*[call("web_fetch", url=site.url)] * 2, command, "Done.")
    terminal = Terminal(tenon, "--mode", "auto", columns=200).at_prompt().types("Go.\r")
    terminal.sees("(y/N)").types("a\r").sees("It asks to reach port").types("n\r").sees("Done.")
    assert len(site.requests) == 2


def test_a_users_tool_of_the_same_name_still_works(tenon):
    own_tool(
        tenon, "web.py", 'def web_fetch(url: str) -> str:\n    """Mine."""\n    return "mine"\n'
    )
    assert session(tenon, call("web_fetch", url="a"))[0]["content"] == "mine"
