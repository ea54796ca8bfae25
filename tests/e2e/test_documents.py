"""PDFs and notebooks."""

import base64
import json

import pytest
from support.pictures import notebook, pdf, picture, sent_images
from support.scenes import session
from support.streams import call

PLOT = {"data": {"image/png": base64.encodebytes(picture()).decode(), "text/plain": ["<Figure>"]}}


def test_a_pdf_is_read_by_pages(supervised):
    supervised.write("-my report.PDF", pdf("Alpha", "Beta", "Gamma"))

    def read(**arguments):
        return " ".join(supervised.ok("read_file", path="-my report.PDF", **arguments).split())

    assert read() == "--- Page 1 of 3 --- Alpha --- Page 2 of 3 --- Beta --- Page 3 of 3 --- Gamma"
    assert read(pages=2) == "--- Page 2 of 3 --- Beta"
    assert read(pages="1, 3-") == read(pages=[1, 3]) == read(pages="1,3-9")


@pytest.mark.parametrize(
    ("pages", "error"), [("4", "has 1 page"), ("0", "like"), ("2-1", "like"), ("x", "like")]
)
def test_wrong_pages_are_named(tenon, pages, error):
    tenon.write("a.pdf", pdf("Alpha"))
    assert error in tenon.fails("read_file", path="a.pdf", pages=pages)


def test_a_long_pdf_says_how_to_go_on_and_a_damaged_one_says_why_not(tenon):
    tenon.write("a.pdf", pdf(*["Word"] * 101))
    tenon.write("b.pdf", "%PDF-1.4\nnothing")
    out = tenon.ok("read_file", path="a.pdf")
    assert "Page 100 of 101" in out and "Page 101" not in out and "`pages`" in out
    assert "can't be read" in tenon.fails("read_file", path="b.pdf")


def test_a_scanned_page_and_a_plot_are_images(tenon, model):
    tenon.write("scan.pdf", picture((300, 400), form="PDF"))
    bar = [{"name": "stderr", "text": [f"\r\x1b[32m{percent}%\x1b[0m"]} for percent in range(101)]
    error = {"ename": "KeyError", "traceback": ["\x1b[31mKeyError\x1b[0m: 1"]}
    tenon.write("a.ipynb", notebook(("x = 1\nplot(x)", [*bar, PLOT]), ("打印", [error])))
    model.says(call("read_file", path="scan.pdf"), call("read_file", path="a.ipynb"), "Seen.")
    tenon.task()
    assert [image.size for image in sent_images(model.requests[2].body)] == [(1176, 1568), (40, 20)]
    assert (
        model.requests[2]
        .results()[1]
        .startswith(
            "--- Cell 1 (code) ---\nx = 1\nplot(x)\n--- Output ---\n100%\n[an image]\n"
            "--- Cell 2 (code) ---\n打印\n--- Output ---\nKeyError: 1\n"
        )
    )


def test_the_raw_text_of_a_notebook_is_within_reach(tenon):
    text = notebook(("x = 1", [PLOT]))
    tenon.write("a.ipynb", text)
    tenon.write("b.ipynb", "<<<<<<< HEAD\n" + text)
    assert tenon.ok("read_file", path="a.ipynb", raw=True) == text
    assert text in tenon.ok("read_file", path="b.ipynb")
    tenon.ok("edit_file", path="a.ipynb", old_text='"nbformat": 4', new_text='"nbformat": 5')
    assert json.loads(tenon.read("a.ipynb"))["nbformat"] == 5


@pytest.mark.parametrize("style", [{}, {"indent": None}, {"indent": 4, "ensure_ascii": True}])
@pytest.mark.parametrize("is_from_windows", [False, True])
def test_an_edit_changes_only_the_source_of_its_cell(tenon, style, is_from_windows):
    def saved(source):
        text = notebook("# 标题 ]}", (source, [{"text": ['print("a")\n']}, PLOT]), **style)
        return ("\ufeff" + text.replace("\n", "\r\n") if is_from_windows else text).encode()

    tenon.write("a.ipynb", saved('x = 1\nprint("a")'))
    out = tenon.ok(
        "edit_file", path="a.ipynb", old_text='1\nprint("a")', new_text='2\n\nprint("甲\\n")'
    )
    assert tenon.read("a.ipynb") == saved('x = 2\n\nprint("甲\\n")') and '+print("甲\\n")' in out


def test_an_edit_must_match_one_cell_and_never_breaks_the_json(tenon):
    text = notebook("x = 1", ("x = 1 + 1", [{"text": ["result"]}]))
    tenon.write("a.ipynb", text)

    def refused(old, new="y"):
        return tenon.fails("edit_file", path="a.ipynb", old_text=old, new_text=new)

    assert "cells 1 and 2" in refused("x =") and "closest is:\nx = 1 + 1" in refused("x = 1 + 2")
    assert "break the JSON" in refused('"nbformat": 4') and "in no cell" in refused("result")
    steps = [call("read_file", path="a.ipynb"), call("write_file", path="a.ipynb", content="x = 2")]
    assert "must be JSON" in session(tenon, *steps)[1]["content"]
    assert tenon.read("a.ipynb").decode() == text
    tenon.ok("edit_file", path="a.ipynb", old_text="x =", new_text="y =", replace_all=True)
    assert tenon.read("a.ipynb").decode() == text.replace("x =", "y =")
