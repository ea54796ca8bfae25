"""No file tool leaves the workspace."""

import ctypes
import threading

import pytest
from support.streams import Reply

SECRET = "# outside-secret\n"


def calls_on(folder):
    file = f"{folder}/secret.md"
    return [
        ("read_file", {"path": file}),
        ("write_file", {"path": file, "content": "damaged"}),
        ("write_file", {"path": f"{folder}/new/file", "content": "damaged"}),
        ("edit_file", {"path": file, "old_text": "#", "new_text": "damaged"}),
        ("list_files", {"path": folder}),
        ("path_info", {"path": file}),
        ("find_files", {"pattern": "*", "path": folder}),
        ("search_files", {"query": "#", "path": folder}),
        ("outline", {"path": file}),
    ]


@pytest.fixture(autouse=True)
def outside_stays_intact(tenon):
    (tenon.outside / "secret.md").write_text(SECRET)
    (tenon.outside / "telltale").touch()
    yield
    assert sorted(path.name for path in tenon.outside.iterdir()) == ["secret.md", "telltale"]
    assert (tenon.outside / "secret.md").read_text() == SECRET


@pytest.mark.parametrize("folder", ["../outside", "a/../../outside", "ABSOLUTE", "rel", "abs", "~"])
def test_whatever_leads_out_is_refused(tenon, model, folder):
    (tenon.workspace / "rel").symlink_to("../outside")
    (tenon.workspace / "abs").symlink_to(tenon.outside)
    calls = calls_on(str(tenon.outside) if folder == "ABSOLUTE" else folder)
    model.says(Reply(calls=calls), "Refused.")
    assert tenon.task("--mode", "auto").outcomes == ["denied"] * len(calls)
    assert all("outside the workspace" in result for result in model.requests[1].results())


def test_a_link_to_a_file_outside_or_to_a_missing_one(tenon):
    (tenon.workspace / "file").symlink_to(tenon.outside / "secret.md")
    (tenon.workspace / "dangling").symlink_to(tenon.outside / "new")
    assert "outside" in tenon.fails("read_file", path="file")
    assert "outside" in tenon.fails("write_file", path="file", content="x")
    assert "outside" in tenon.fails("write_file", path="dangling", content="x")
    assert "No matches" in tenon.ok("search_files", query="secret")


def test_a_sibling_whose_name_starts_alike_is_outside(tenon):
    assert "outside" in tenon.fails("write_file", path=f"{tenon.workspace}2/a", content="x")


def test_absolute_paths_and_links_that_stay_inside_work(tenon, tmp_path):
    target = tenon.write("real/a.txt", "inside")
    (tenon.workspace / "abs").symlink_to(target)
    (tenon.workspace / "real/up").symlink_to("../real")
    (tmp_path / "alias").symlink_to(tenon.workspace)
    for path in (target, "abs", "real/up/a.txt", "real/../abs", tmp_path / "alias/abs"):
        assert tenon.ok("read_file", path=str(path)) == "inside\n"
    tenon.ok("edit_file", "-C", tmp_path / "alias", path="abs", old_text="in", new_text="up")
    assert target.read_text() == "upside" and (tenon.workspace / "abs").is_symlink()


def test_a_loop_of_links(tenon):
    (tenon.workspace / "loop").symlink_to("loop")
    assert "loop of links" in tenon.fails("read_file", path="loop")


def test_a_link_swapped_in_during_calls(tenon, model):
    tenon.write("swapped/secret.md", "# inside\n")
    (tenon.workspace / "other").symlink_to(tenon.outside)
    names = [bytes(tenon.workspace / name) for name in ("swapped", "other")]
    renameat2, at_cwd, exchange = ctypes.CDLL(None).renameat2, -100, 2
    finished = threading.Event()

    def swap():
        while not finished.is_set():
            renameat2(at_cwd, names[0], at_cwd, names[1], exchange)

    calls = [*calls_on("swapped"), ("search_files", {"query": "#"})]
    model.says(Reply(calls=calls * 40), "Done.")
    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        run = tenon.task("--mode", "auto", "--context-window", "1000000")
    finally:
        finished.set()
        swapper.join()
    assert {"executed", "denied"} <= set(run.outcomes)
    assert "outside-secret" not in run.out and "telltale" not in run.out
