"""Everyday workflows in a plain shell, in tenon and in Codex's sandbox. `run` starts it."""
