"""What a session costs. Each scripted reply has 100 tokens in, 40 of them cached, and 10 out."""

import pytest
from support.scenes import in_home
from support.screen import Terminal, talk
from support.streams import call

pytestmark = pytest.mark.threads

PRICES = """
[prices.scripted]
input = 1000
cached = 250.0
output = 3000
[prices."Big-1.5"]
input = 10000
output = 0
currency = "cny"
"""


@pytest.fixture
def priced(tenon):
    in_home(tenon, ".config/tenon/config.toml", PRICES)


def test_a_task_costs_all_its_requests_with_those_of_sub_agents(tenon, model, api, priced):
    model.says(call("task", prompt="Look."), "Found.", "Done.")
    assert tenon.task().done["cost"] == {"amount": 0.3, "currency": "USD"}


def test_an_unknown_price_is_not_zero(tenon, model):
    model.says("Done.", "Done.")
    assert tenon.task().done["cost"] is None
    terminal = Terminal(tenon).enters("Go.").enters("/cost")
    assert terminal.status.endswith("cost unknown") and '[prices."scripted"]' in terminal.text


def test_the_table_knows_a_presets_model(tenon, model):
    model.vendor = "kimi"
    model.says("Done.")
    run = tenon.task("--provider", "kimi", "-m", "kimi-k2.6", env={"MOONSHOT_API_KEY": "k" * 20})
    assert run.done["cost"] == {"amount": 0.0001034, "currency": "USD"}


def test_cost_is_by_model_and_survives_compaction_rewind_and_resume(tenon, model, priced):
    tenon.write("a", "word " * 3000)
    model.says(call("read_file", path="a"), "One.", "Summary.", "Two.", "Three.")
    talk(tenon, "A.", "/compact", "/model big-1.5", "B.", "/model other", "C.", "/rewind 2")
    said = talk(tenon, "/cost", flags=["--continue"])
    assert "scripted: $0.30\n  300 tokens in, 40% cached · 30 out" in said
    assert "big-1.5: ¥1.00" in said and "In all: ¥1.00 + $0.30 + unknown" in said


def test_the_cost_is_in_view_during_a_task_and_starts_again_with_a_session(tenon, model, priced):
    model.says(call("bash", command="until [ -e go ]; do sleep 0.02; done"), "Done.")
    terminal = Terminal(tenon, "--mode", "auto", columns=40).at_prompt()
    assert terminal.status == "auto · context 1% · $0.00"
    terminal.types("Go.\r").sees("% · $0.10\n")
    tenon.write("go")
    assert terminal.sees("Done.").at_prompt().status.endswith("$0.20")
    assert terminal.text.count("$0.") == 1 and terminal.enters("/new").status.endswith("$0.00")


@pytest.mark.parametrize(
    "fields", ["input = 1", "input = -1\noutput = 1", "input = nan\noutput = 1", "inptu = 1"]
)
def test_a_wrong_price_is_an_error(tenon, model, fields):
    in_home(tenon, ".config/tenon/config.toml", f"[prices.scripted]\n{fields}")
    run = tenon.task()
    assert run.code == 2 and "input" in run.err
