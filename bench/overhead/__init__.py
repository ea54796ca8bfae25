"""The overhead of tenon beside the floor and its peers. `run` starts it."""
