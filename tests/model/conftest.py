"""Real tasks on a capable model, which one `tenon serve` keeps loaded."""

import json
import shutil
import urllib.request

import pytest
from support.local import Served, use_engine
from support.program import Tenon

# With no tag before a call, Ollama takes the bare JSON that small models write for a real one.
# Without one worked turn, they put it in a code fence.
BARE_JSON_TEMPLATE = """<|im_start|>system
{{ .System }}
{{- if .Tools }}

The tools:
{{- range .Tools }}
{{ .Function }}
{{- end }}

To call one, reply with one line of raw JSON that starts with {"name": and has no backticks:
{"name": "list_files", "arguments": {"path": "docs"}}
{{- end }}<|im_end|>
{{ if .Tools }}<|im_start|>user
List docs.<|im_end|>
<|im_start|>assistant
{"name": "list_files", "arguments": {"path": "docs"}}<|im_end|>
<|im_start|>user
<tool_response>
a.md
</tool_response><|im_end|>
<|im_start|>assistant
docs holds a.md.<|im_end|>
{{ end }}{{ range .Messages }}
{{- if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ if .Content }}{{ .Content }}{{ else if .ToolCalls }}
{{- range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}{{ end }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response><|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
"""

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
    use_engine(tenon)
    with Served(tenon, request.config.getoption("--model")) as server:
        yield server
    shutil.rmtree(base)


@pytest.fixture(scope="session")
def native_model(served):
    """A second import of the same weights, whose calls the server parses."""
    blobs = (served.tenon.home / ".cache/tenon/ollama/models/blobs").iterdir()
    weights = max(blobs, key=lambda path: path.stat().st_size)
    recipe = {
        "model": "tenon/native:calls",
        "files": {"model.gguf": weights.name.replace("-", ":")},
        "template": BARE_JSON_TEMPLATE,
        "parameters": {"stop": ["<|im_end|>"], "repeat_penalty": 1},
        "stream": False,
    }
    url = served.env["LLM_BASE_URL"].removesuffix("/v1") + "/api/create"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(url, json.dumps(recipe).encode()).close()
    return recipe["model"]


@pytest.fixture(autouse=True)
def project(tenon, served):
    use_engine(tenon)
    tenon.env.update(served.env)
    tenon.write("requirements.txt", "flask==3.0.2\nrequests>=2.31\n")
    tenon.write("src/main.py", "from cart import Cart\nprint(Cart().total(discount=0.1))\n")
    tenon.write("src/cart.py", CART)
