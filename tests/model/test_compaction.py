def test_an_early_fact_survives_a_compaction_in_a_small_window(tenon):
    def say(prompt, *flags):
        run = tenon.task("--context-window", "4000", "--max-steps", "4", *flags, prompt=prompt)
        assert run.done["error"] is None
        return run

    say("For later: our release is called Blue Heron. Just say OK.")
    for number in range(8):
        lines = (f"Shelf {number}-{row} holds {row * 7} boxes of tea.\n" for row in range(45))
        tenon.write(f"stock{number}.txt", "".join(lines))
        run = say(f"Read stock{number}.txt. What do the shelves hold, in one word?", "--continue")
        if any(notice["kind"] == "compaction" for notice in run.events("notice")):
            break
    else:
        raise AssertionError("there was no compaction")
    assert "heron" in say("What is our release called?", "--continue").done["answer"].lower()
