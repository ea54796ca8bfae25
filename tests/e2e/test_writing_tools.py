"""write_file and edit_file."""

import pytest


def test_write_makes_missing_folders_replaces_and_appends(tenon):
    assert "Created a/b/c.txt" in tenon.ok("write_file", path="a/b/c.txt", content="old")
    assert "Replaced" in tenon.ok("write_file", path="a/b/c.txt", content="一\n")
    tenon.ok("write_file", path="a/b/c.txt", content="二", append=True)
    assert tenon.read("a/b/c.txt").decode() == "一\n二"
    assert [path.name for path in (tenon.workspace / "a/b").iterdir()] == ["c.txt"]


@pytest.mark.parametrize("path", ["folder", "new/", "folder/file/x", "."])
def test_write_needs_a_files_path(tenon, path):
    tenon.write("folder/file", "kept")
    tenon.fails("write_file", path=path, content="x")
    assert tenon.read("folder/file") == b"kept" and not tenon.has("new")


def test_edit_inserts_text_literally(tenon):
    tenon.write("a", "x = (1.*)\n")
    tenon.ok("edit_file", path="a", old_text="(1.*)", new_text=r"$& \1 {} %s \n")
    assert tenon.read("a") == rb"x = $& \1 {} %s \n" + b"\n"


@pytest.mark.parametrize(
    ("old_text", "words"),
    [("zzz", "not in"), ("x", "replace_all"), ("aa", "replace_all"), ("", "empty")],
)
def test_edit_needs_one_match(tenon, old_text, words):
    tenon.write("a", "x aaa x")
    assert words in tenon.fails("edit_file", path="a", old_text=old_text, new_text="y")
    assert tenon.read("a") == b"x aaa x"


def test_replace_all(tenon):
    tenon.write("a", "x x x")
    result = tenon.ok("edit_file", path="a", old_text="x", new_text="xx", replace_all=True)
    assert "3 places" in result and tenon.read("a") == b"xx xx xx"


def test_the_encoding_argument_beats_the_setting(tenon):
    tenon.ok("write_file", "--encoding", "big5", path="a", content="中文", encoding="gbk")
    tenon.ok("edit_file", "--encoding", "gbk", path="a", old_text="文", new_text="国")
    assert tenon.read("a") == "中国".encode("gbk")
    assert tenon.ok("read_file", path="a", encoding="GB2312") == "中国\n"


def test_single_quotes_stand_for_double_ones_if_the_edit_keeps_them(tenon):
    tenon.write("a.py", 'say("hi", 1)\n')
    assert "not in a.py" in tenon.fails(
        "edit_file", path="a.py", old_text="say('hi'", new_text="say('it's'"
    )
    tenon.ok("edit_file", path="a.py", old_text="say('hi', 1)", new_text="say('hi', 2)")
    assert tenon.read("a.py") == b'say("hi", 2)\n'


def test_an_edit_that_renames_says_where_the_old_name_is_left(tenon):
    tenon.write("a.py", "import old\nolder = True\nold.run(True)\n")
    result = tenon.ok("edit_file", path="a.py", old_text="import old", new_text="import new")
    assert result.endswith("old is still in this file:\n3: old.run(True)\n")
    assert "still" not in tenon.ok("edit_file", path="a.py", old_text="= True", new_text="= False")


def test_an_edit_of_the_wrong_file_suggests_a_search(tenon):
    tenon.write("go.mod", "module shop\n")
    tenon.write("dial.go", "const limit = 4\n")
    edit = {"old_text": "limit = 3", "new_text": "limit = 5"}
    assert "search_files" in tenon.fails("edit_file", "--mode", "auto", path="go.mod", **edit)
    near = tenon.fails("edit_file", "--mode", "auto", path="dial.go", **edit)
    assert "const limit = 4" in near and "search_files" not in near
