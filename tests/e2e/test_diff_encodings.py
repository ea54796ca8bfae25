"""`tenon diff` decodes files as the file tools do."""

import pytest
from support.streams import call


def edit(tenon, model, encoding):
    tenon.write("a.txt", "第一行\r\n第二行\r\n".encode(encoding))
    change = call("edit_file", path="a.txt", old_text="二", new_text="三", encoding="gbk")
    model.says(change, "Done.")
    assert tenon.task("--mode", "auto").outcomes == ["executed"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_by_the_mark_or_the_option(tenon, model, encoding):
    edit(tenon, model, encoding)
    diff = tenon("diff", "--encoding", "gbk").out
    assert "-第二行" in diff and "+第三行" in diff


def test_the_users_setting_is_for_a_terminal_and_not_for_a_pipe(tenon, model):
    tenon.write("../home/.config/tenon/config.toml", 'encoding = "gbk"')
    edit(tenon, model, "gbk")
    assert "+第三行" in tenon.terminal("diff").read()
    piped, _ = tenon.start("diff").communicate()
    assert "+第三行\r\n".encode("gbk") in piped and b"--encoding" in piped
