import json
import sys

import pytest
from support.program import Tenon
from support.ray_cluster import DRIVER, Network, SharedModel


class Driver(Tenon):
    """The batch driver in place of tenon. Its environment has no key, and its PATH no tenon."""

    def __init__(self, base, network):
        super().__init__(base)
        self.binary = DRIVER
        self.wrapper = [*network.enter, sys.executable]
        self.env = dict(network.env)
        self.timeout = 120

    def give(self, *tasks):
        """A string stands for a task with that id, prompt and workspace."""
        tasks = [self.named(task) if isinstance(task, str) else task for task in tasks]
        self.write("tasks.jsonl", "".join(json.dumps(task) + "\n" for task in tasks))

    def named(self, name, **changes):
        (self.workspace / name).mkdir(exist_ok=True)
        return {"id": name, "prompt": name, "workspace": name, **changes}

    def begin(self, *flags, **options):
        return self.start("tasks.jsonl", "results.jsonl", *flags, **options)

    def run(self, *flags, **options):
        return self.finish(self.begin(*flags, **options))

    def results(self):
        text = self.read("results.jsonl").decode() if self.has("results.jsonl") else ""
        return [json.loads(line) for line in text.splitlines()]

    def statuses(self):
        return sorted((result["id"], result["status"]) for result in self.results())


@pytest.fixture(scope="module")
def network():
    network = Network()
    yield network
    network.close()


@pytest.fixture
def driver(tmp_path, network):
    program = Driver(tmp_path, network)
    yield program
    program.close()


@pytest.fixture
def model(network):
    with SharedModel(network.listener) as server:
        yield server
    assert server.rejections == []
