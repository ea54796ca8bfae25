import json


def is_only_in_the_summary(tenon, word):
    """Whether a summary has replaced every entry of the session that holds `word`."""
    (session,) = tenon.home.rglob("sessions/*.jsonl")
    records = map(json.loads, session.read_text().splitlines())
    entries = [record for record in records if record["type"] == "entry"]
    summaries = [entry for entry in entries if entry["kind"] == "summary"]
    return bool(summaries) and not any(
        word in json.dumps(entry["blocks"]).lower()
        for entry in entries
        if entry["kind"] != "summary" and entry["number"] >= summaries[-1]["keep_from"]
    )


def test_an_early_fact_survives_a_compaction_in_a_small_window(tenon):
    """Compaction keeps prompts and recent steps as they are, so the fact must be in neither."""

    def say(prompt, *flags):
        run = tenon.task("--context-window", "4000", "--max-steps", "4", *flags, prompt=prompt)
        assert run.done["error"] is None
        return run

    note = tenon.write("release.txt", "Our release is called Blue Heron.\n")
    run = say("Read release.txt. What is our release called? Remember the name for later.")
    assert any("Blue Heron" in result["content"] for result in run.events("tool_result"))
    note.unlink()  # So that the model can't read it again.
    for number in range(8):
        lines = (f"Shelf {number}-{row} holds {row * 7} boxes of tea.\n" for row in range(45))
        tenon.write(f"stock{number}.txt", "".join(lines))
        say(f"Read stock{number}.txt. What do the shelves hold, in one word?", "--continue")
        if is_only_in_the_summary(tenon, "heron"):
            break
    else:
        raise AssertionError("no compaction replaced the steps that hold the fact")
    assert "heron" in say("What is our release called?", "--continue").done["answer"].lower()
