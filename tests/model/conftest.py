"""Real tasks on a capable model, which one `tenon serve` keeps loaded."""

import shutil

import pytest
from bare_json import import_with_template
from support.local import Served, use_engine
from support.program import Tenon

CART = """import json

TAX_RATE = 0.07


class Cart:
    def __init__(self):
        self.items = {}

    def add(self, name, price, quantity=1):
        if price < 0:
            raise ValueError("negative price")
        self.items[name] = (price, quantity)

    def remove(self, name):
        self.items.pop(name, None)

    def total(self, discount=0):
        subtotal = sum(p * q for p, q in self.items.values())
        return round(subtotal * (1 - discount) * (1 + TAX_RATE), 2)

    def save(self, path):
        with open(path, "w") as file:
            json.dump(self.items, file)
"""


@pytest.fixture(scope="session")
def served(request, tmp_path_factory):
    base = tmp_path_factory.mktemp("served")
    tenon = Tenon(base)
    use_engine(tenon, "ollama")  # It can give a model another template.
    with Served(tenon, request.config.getoption("--model")) as server:
        yield server
    shutil.rmtree(base)


@pytest.fixture(scope="session")
def native_model(served):
    """A second import of the same weights, whose calls the server parses."""
    return import_with_template(served.env["LLM_BASE_URL"], served.env["LLM_MODEL_ID"])


@pytest.fixture(autouse=True)
def project(tenon, served):
    use_engine(tenon)
    tenon.env.update(served.env)
    tenon.write("requirements.txt", "flask==3.0.2\nrequests>=2.31\n")
    tenon.write("src/main.py", "from cart import Cart\nprint(Cart().total(discount=0.1))\n")
    tenon.write("src/cart.py", CART)
