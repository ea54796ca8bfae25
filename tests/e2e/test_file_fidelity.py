"""No byte outside an edit changes."""

import codecs
import os

import pytest
from support.scenes import session
from support.streams import call

pytestmark = pytest.mark.threads


def edited(tenon, before, old, new, **more):
    tenon.write("f", before)
    result = tenon.ok("edit_file", path="f", old_text=old, new_text=new, **more)
    return tenon.read("f"), result


def refused(tenon, before, old, new, **more):
    path = tenon.write("f", before)
    content = path.read_bytes()
    result = tenon.fails("edit_file", path="f", old_text=old, new_text=new, **more)
    assert path.read_bytes() == content
    return result


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\r\nb\r\nc\r\n", "a\nb", "a\nx\nB", "a\r\nx\r\nB\r\nc\r\n"),
        ("a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc\nd\n", "A\nb\nc\nD\n", "A\r\nb\nc\r\nD\n"),
        ("a\r\nb\nc\r\n", "a\nb\nc", "a\nc", "a\r\nc\r\n"),
        ("a\nb\r\nc\n", "b", "b\nx", "a\nb\r\nx\r\nc\n"),
        ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
        ("a\r\nb", "b\n", "c\n", "a\r\nc"),
        ("a\rb\r\n", "b", "c", "a\rc\r\n"),
        ("a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"),
        ("\ufeffa\n", "a", "b", "\ufeffb\n"),
    ],
)
def test_line_ends_and_a_bom_survive(tenon, before, old, new, after):
    assert edited(tenon, before, old, new)[0].decode() == after


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a = 1  \r\nb = 2\t\r\n", "a = 1\nb = 2\n", "a = 1\nb = 3\n", "a = 1  \r\nb = 3\t\r\n"),
        ("a\nb\n", "a  \nb ", "a  \nc ", "a\nc\n"),
        ("他说：“你好，世界。”\n", '说:"你好,世界."', '说:"再见,世界."', "他说：“再见，世界。”\n"),
        ("it’s “x” and ‘y’", 'it\'s "x"', 'it\'s "z"!', "it’s “z”! and ‘y’"),
        ("  a\n\n  b\n", "  a\n  \n  b", "  a\n  c\n  b", "  a\n  c\n  b\n"),
        ("x = 1\n", "x = 1 ", "x = 1 + 2", "x = 1 + 2\n"),
        ('s = "甲，乙"', 's = "甲,乙"', 's = f("甲", "乙")', 's = f("甲", "乙")'),
        ("甲，乙", "甲,乙", "丙,丁", "丙，丁"),
        ("f(a, b)", "f（a， b）", "f（a， c）", "f(a, c)"),
    ],
)
def test_one_loose_match_is_accepted_and_keeps_the_files_characters(tenon, before, old, new, after):
    content, result = edited(tenon, before, old, new)
    assert content.decode() == after and "not an exact match" in result


def test_an_exact_match_beats_loose_ones(tenon):
    content, result = edited(tenon, '“a” "a"', '"a"', '"b"')
    assert content.decode() == '“a” "b"' and "exact" not in result


def test_other_differences_are_no_match(tenon):
    assert "not in" in refused(tenon, "foobar\n", "foo ", "x")
    assert "not in" in refused(tenon, "\tif a:\n", "if  a:", "x")
    assert "lines 1, 2" in refused(tenon, "“a”\n“a”\n", '"a"', "b")


def test_replace_all_applies_to_loose_matches(tenon):
    content, result = edited(tenon, "“a”\n“a”\n", '"a"', '"b"', replace_all=True)
    assert content.decode() == "“b”\n“b”\n" and "2 places" in result


def test_a_loose_match_that_could_change_the_meaning_is_refused(tenon):
    result = refused(tenon, 'echo "hello"\n', "echo 'hello'", "echo 'costs $5'")
    assert "what new_text means" in result and result.endswith('echo "hello"\n')


def test_a_failed_edit_helps_and_a_good_one_shows_its_lines(tenon):
    text = "import os\n\ndef total(items):\n    return sum(items)\n\nx = 1\ny = 2\nx = 1\n"
    missed = refused(tenon, text, "def total(item):\n    return sum(item)", "")
    assert missed.endswith("lines 3 to 4:\ndef total(items):\n    return sum(items)\n")
    assert "2 times in f, at lines 6, 8" in refused(tenon, text, "x = 1", "x = 2")
    assert "@@ -6,3 +6,3 @@\n x = 1\n-y = 2\n+y = 3\n" in edited(tenon, text, "y = 2", "y = 3")[1]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_bom_names_the_encoding(tenon, codec):
    content, _ = edited(tenon, "\ufeff甲\r\n😀\r\n".encode(codec), "甲\n", "乙\n丙\n")
    assert content == "\ufeff乙\r\n丙\r\n😀\r\n".encode(codec)
    assert tenon.ok("read_file", "--encoding", "gbk", path="f") == "乙\n丙\n😀\n"
    tenon.ok("write_file", path="f", content="丁\n", append=True)
    assert tenon.read("f") == "\ufeff乙\r\n丙\r\n😀\r\n丁\r\n".encode(codec)
    tenon.ok("write_file", path="f", content="戊\n")
    assert tenon.read("f") == "\ufeff戊\r\n".encode(codec)


def test_replacing_a_file_keeps_the_ends_of_its_lines(tenon):
    tenon.write("f", "a\r\nb\nc\r\n")
    tenon.ok("write_file", path="f", content="a\nb\nC\nd\n")
    assert tenon.read("f") == b"a\r\nb\nC\r\nd\r\n"


def test_characters_and_line_ends_that_straddle_a_read(tenon):
    tenon.write("f", "x" * 65_535 + "\r\n" + "y" * 65_534 + "汉\r\nend")
    assert tenon.ok("read_file", path="f", offset=2, column=65_534) == "y汉\nend\n"
    assert tenon.ok("read_file", path="f", column=65_535, limit=1).startswith("x\n\n")


GBK = "# 中文注释\r\nport = 80\r\n".encode("gbk")


def test_another_encoding_is_never_guessed(tenon):
    tenon.write("f", GBK)
    shown = tenon.ok("read_file", path="f")
    assert all(part in shown for part in ("\ufffd", "port = 80", "not valid UTF-8", "`encoding`"))
    assert tenon.ok("read_file", path="f", encoding="gbk") == "# 中文注释\nport = 80\n"


def test_only_ascii_is_spliced_into_a_file_of_unknown_encoding(tenon):
    assert edited(tenon, GBK, "80\n", "81\nx\n")[0] == GBK.replace(b"80", b"81\r\nx")
    assert "`encoding`" in refused(tenon, GBK, "80", "八十")
    assert "`encoding`" in refused(tenon, GBK, "# \ufffd", "#")
    assert "`encoding`" in tenon.fails("write_file", path="f", content="文", append=True)
    assert "split a character" in refused(tenon, "ß".encode("gb18030"), "0", "x")
    assert "split a character" in refused(tenon, "表".encode("shift_jis"), "\\", "/")


def test_a_character_that_the_encoding_lacks_is_refused(tenon):
    assert "U+1F600" in refused(tenon, GBK, "80", "八😀十", encoding="gbk")
    assert "U+00A5" in refused(tenon, b"a", "a", "¥", encoding="cp932")
    assert "no encoding" in refused(tenon, GBK, "80", "😀", encoding="gbk//IGNORE")


def test_bytes_that_would_not_come_back_the_same_are_kept(tenon):
    twin = b"\xed\x40 a"  # cp932 has a second code for this character, which iconv prefers.
    assert edited(tenon, twin, "a", "b", encoding="cp932")[0] == b"\xed\x40 b"
    assert "not valid" in refused(tenon, codecs.BOM_UTF16_LE + b"a\0b", "a", "c")


def test_binary_files_are_named_as_such(tenon):
    assert "binary" in refused(tenon, b"\x7fELF\r\n\0\0a", "a", "b")
    assert "binary" in tenon.fails("read_file", path="f")
    assert "binary" in tenon.fails("write_file", path="f", content="")


def test_a_fifo_gets_an_error_at_once(tenon):
    os.mkfifo(tenon.workspace / "f")
    assert "FIFO" in tenon.fails("read_file", path="f")
    assert "FIFO" in tenon.fails("write_file", path="f", content="")
    assert "FIFO" in tenon.fails("edit_file", path="f", old_text="a", new_text="b")
    assert "FIFO" in tenon.fails("search_files", path="f", query="a")
    assert "No matches" in tenon.ok("search_files", query="a")


def test_a_device_gets_an_error_at_once(tenon):
    tenon.wrapper = ["bwrap", "--dev-bind", "/", "/", "--dev-bind", "/dev/zero", tenon.write("f")]
    assert "device" in tenon.fails("read_file", path="f")


def test_a_huge_file_is_read_in_part_and_not_edited(tenon):
    path = tenon.write("f", b"a" * 40_000_000)
    assert "Cut here" in tenon.ok("read_file", path="f")
    assert "limit is 32 MB" in tenon.fails("edit_file", path="f", old_text="a", new_text="b")
    path.unlink()


def test_a_huge_folder_is_listed_in_part(tenon):
    for number in range(3000):
        tenon.write(f"{number:04}")
    *names, notice = tenon.ok("list_files").splitlines()
    assert names == [f"{number:04}" for number in range(1000)] and "2000 more" in notice


def test_write_refuses_a_file_that_changed_since_it_was_read(tenon):
    path = tenon.write("f", "one\ntwo")
    read, write = call("read_file", path="f"), call("write_file", path="f", content="model's")

    def change_unseen():
        status = path.stat()
        path.write_text("one\nTWO")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return write

    edit = call("edit_file", path="f", old_text="one", new_text="1")
    failing = call("read_file", path="f", offset=9)
    results = session(tenon, read, change_unseen, edit, failing, write)
    assert [result["outcome"] for result in results] == ["executed", "failed"] * 2 + ["failed"]
    assert "Read it again" in results[1]["content"] and path.read_text() == "1\nTWO"

    edit = call("edit_file", path="f", old_text="1", new_text="one")
    results = session(tenon, read, edit, "touch f", write, write)
    assert {result["outcome"] for result in results} == {"executed"}


@pytest.mark.parametrize("megabytes", [9, 200])
def test_large_files_are_searched_and_endless_lines_in_part(tenon, megabytes):
    tenon.write("d/big", "filler\n" * 1_500_000 + "needle one\n")
    line = tenon.write("d/line", "needle two" + "a" * megabytes * 10**6 + "\nneedle three\n")
    tenon.write("d/small", "needle four")
    found = tenon.ok("search_files", query="needle").splitlines()
    if megabytes == 200:
        assert "d/line were searched only in part" in found.pop()
    assert [line.split(" ")[0] for line in found] == [
        "d/big:1500001:",
        "d/line:1:",
        "d/line:2:",
        "d/small:1:",
    ]
    assert tenon.ok("search_files", query="needle", path="d/big") == "d/big:1500001: needle one\n"
    assert "d/big" not in tenon.ok("search_files", query="needle", glob="small")
    line.unlink()
