"""Real tasks on a capable model, which one `tenon serve` keeps loaded."""

import json
import shutil
import urllib.request

import pytest
from support.local import Served, use_engine
from support.program import Tenon

# With no tag before a call, Ollama takes the bare JSON that small models write for a real one.
BARE_JSON_TEMPLATE = """<|im_start|>system
{{ .System }}
{{- if .Tools }}

To call a tool, reply with nothing but {"name": TOOL, "arguments": {...}}. The tools:
{{- range .Tools }}
{{ .Function }}
{{- end }}
{{- end }}<|im_end|>
{{ range .Messages }}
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
    tenon.write("src/main.py", "from cart import total\nprint(total([1, 2], discount=0.1))\n")
    tenon.write(
        "src/cart.py",
        "TAX_RATE = 0.07\n\ndef total(prices, discount=0):\n"
        "    return sum(prices) * (1 - discount) * (1 + TAX_RATE)\n",
    )
