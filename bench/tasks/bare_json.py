"""Imports the model that `tenon serve` has loaded again, with a template for native calls that
suits small Qwen models. Prints the new model's id."""

import json
import os
import re
import urllib.request
from typing import Any

# If the template has no tag before a call, Ollama parses a small model's bare JSON as a call.
# Without one example turn, the model puts the JSON in a code fence.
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


def post(base_url: str, path: str, body: dict[str, Any]) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(base_url.removesuffix("/v1") + path, json.dumps(body).encode()) as response:
        return json.load(response)


def import_with_template(base_url: str, model: str) -> str:
    # Import from the weights, because a copy of the model would keep its renderer.
    modelfile = post(base_url, "/api/show", {"model": model})["modelfile"]
    digest = re.findall(r"(?m)^FROM .*sha256-(\w+)", modelfile)[0]
    name = f"tenon/bare-json:{digest[:12]}"
    recipe = {
        "model": name,
        "files": {"model.gguf": f"sha256:{digest}"},
        "template": BARE_JSON_TEMPLATE,
        "parameters": {"stop": ["<|im_end|>"], "repeat_penalty": 1},
        "stream": False,
    }
    post(base_url, "/api/create", recipe)
    return name


if __name__ == "__main__":
    print(import_with_template(os.environ["LLM_BASE_URL"], os.environ["LLM_MODEL_ID"]))
