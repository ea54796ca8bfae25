"""read_file, list_files, path_info, find_files, search_files and outline."""

import re

import pytest

pytestmark = pytest.mark.threads


def test_read_a_range(tenon):
    tenon.write("a.txt", "one\ntwo\n三四五六\nfour")
    assert tenon.ok("read_file", path="a.txt") == "one\ntwo\n三四五六\nfour\n"
    assert tenon.ok("read_file", path="a.txt", offset=4) == "four\n"
    middle = tenon.ok("read_file", path="a.txt", offset=2, limit=1)
    assert middle.startswith("two\n\n[") and "offset=3." in middle
    part = tenon.ok("read_file", path="a.txt", offset=3, column=2, max_chars=2)
    assert part.startswith("四五\n[") and "offset=3 and column=4" in part


@pytest.mark.parametrize(
    "content", ["行 text\n" * 20_000, "长" * 60_000, "a\n" + "😀" * 30_000], ids=range(3)
)
def test_following_the_notices_gives_the_whole_file(tenon, content):
    tenon.write("big.txt", content)
    whole, position = "", {}
    while True:
        page = tenon.call("read_file", "--json", path="big.txt", **position).events()[-1]["content"]
        assert len(page.encode()) <= 50_000
        text, _, notice = page.partition("\n[Cut here")
        whole += text
        if not notice:
            break
        position = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", notice)}
    assert whole == content


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"path": "missing"}, "does not exist"),
        ({"path": "."}, "is a folder"),
        ({"path": "a", "offset": 3}, "has 2 lines"),
        ({"path": "a", "offset": -1}, "1 or more"),
        ({"path": "a", "column": 9}, "has 1 character"),
        ({"path": "a", "encoding": "klingon"}, "no encoding"),
        ({"path": "a\0b"}, "NUL"),
        ({"path": "x" * 5000}, "at most"),
    ],
    ids=range(8),
)
def test_read_errors_name_their_cause(tenon, arguments, words):
    tenon.write("a", "1\n2\n")
    assert words in tenon.fails("read_file", **arguments)


def test_an_empty_file_and_folder_say_so(tenon):
    assert "empty" in tenon.ok("list_files")
    tenon.write("a")
    assert "empty" in tenon.ok("read_file", path="a")


def test_list_a_folder_or_a_tree(tenon):
    for name in ("b.txt", "src/main.py", "src/deep/x.py", ".git/HEAD"):
        tenon.write(name)
    (tenon.workspace / "link").symlink_to("src")
    assert tenon.ok("list_files") == ".git/\nb.txt\nlink@\nsrc/\n"
    assert tenon.ok("list_files", depth=2) == ".git/\nb.txt\nlink@\nsrc/\n  deep/\n  main.py\n"
    assert tenon.ok("list_files", path="link", depth=9) == "deep/\n  x.py\nmain.py\n"


def test_path_info(tenon):
    tenon.write("d/a.txt", "12345")
    (tenon.workspace / "link").symlink_to("d/a.txt")
    info = tenon.ok("path_info", path="d/a.txt")
    assert re.fullmatch(r"d/a.txt: file, 5 bytes, modified [-\d]+ [:\d]+ UTC\n", info)
    assert tenon.ok("path_info", path="d").startswith("d: folder")
    assert tenon.ok("path_info", path="link").startswith("link: link to d/a.txt")
    assert tenon.ok("path_info", path="d/a.txt/x") == "d/a.txt/x: missing\n"


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ({"pattern": "readme"}, ["README.md", "docs/ReadMe.txt"]),
        ({"pattern": "*.PY"}, [".hidden.py", "src/a/main.py"]),
        ({"pattern": "a/*.py"}, ["src/a/main.py"]),
        ({"pattern": "*.{md,txt}", "path": "docs"}, ["docs/ReadMe.txt", "docs/ÉTÉ 报告.md"]),
        ({"pattern": "été 报"}, ["docs/ÉTÉ 报告.md"]),
        ({"pattern": "[id]"}, ["src/[id].tsx"]),
        ({"pattern": "mai[nm].py"}, ["src/a/main.py"]),
    ],
)
def test_find_files(tenon, arguments, found):
    for name in ["README.md", "docs/ReadMe.txt", "docs/ÉTÉ 报告.md", "src/[id].tsx"]:
        tenon.write(name)
    for name in [".hidden.py", "src/a/main.py", ".git/readme.py"]:
        tenon.write(name)
    assert tenon.ok("find_files", **arguments).splitlines() == found


def test_find_and_search_stop_at_max_results(tenon):
    for number in range(60):
        tenon.write(f"f{number}.txt", "needle\n")
    *paths, notice = tenon.ok("find_files", pattern="f", max_results=7).splitlines()
    assert len(paths) == 7 and "max_results" in notice
    *matches, notice = tenon.ok("search_files", query="needle").splitlines()
    assert len(matches) == 50 and "max_results" in notice
    assert "Cut" not in tenon.ok("search_files", query="needle", max_results=60)


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"query": "a.c"}, ["src/x.py:2: a.c"]),
        ({"query": "^a.c$", "regex": True}, ["b:1.txt:1: abc", "src/x.py:2: a.c"]),
        ({"query": "ABC", "ignore_case": True}, ["b:1.txt:1: abc"]),
        ({"query": "c", "glob": "*.py"}, ["src/x.py:2: a.c"]),
        ({"query": "--files", "path": "src/x.py"}, ["src/x.py:3: --files"]),
        ({"query": "=x"}, ["src/x.py:1: 词=x"]),
        ({"query": "词", "context": 1}, ["src/x.py:1: 词=x", "src/x.py-2- a.c"]),
        ({"query": "中文", "encoding": "gbk", "path": "gbk"}, ["gbk:1: 中文"]),
        ({"query": "a.c", "path": "built"}, ["built/out:1: a.c"]),
    ],
)
def test_search_files(tenon, arguments, lines):
    tenon.write("src/x.py", "词=x\na.c\n--files\n")
    tenon.write("b:1.txt", "abc\r\n")
    tenon.write("gbk", "中文\n".encode("gbk"))
    tenon.write(".gitignore", "built/\n")
    tenon.write("built/out", "a.c\n")
    assert tenon.ok("search_files", **arguments).splitlines() == lines


def test_search_explains_itself(tenon):
    tenon.write("a", "x")
    tenon.write("blob", b"x\0y")
    assert "No matches" in tenon.ok("search_files", query="z")
    assert "binary" in tenon.ok("search_files", query="y", path="blob")
    assert "unclosed group" in tenon.fails("search_files", query="(", regex=True)
    assert "does not exist" in tenon.fails("search_files", query="x", path="nowhere")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_outline(tenon, newline):
    text = "---\ntitle: x\n---\n# 标题 `code`\n```\n# not one\n```\nUnder *lined*\n---\n\n### End"
    tenon.write("a.md", "\ufeff" + text.replace("\n", newline))
    assert tenon.ok("outline", path="a.md") == "4: # 标题 code\n8: ## Under lined\n11: ### End\n"
