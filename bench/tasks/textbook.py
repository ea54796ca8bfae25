"""A minimal tutorial agent: four tools, a loop and no repairs. Prints its outcome as JSON."""

import json
import os
import subprocess
import sys
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any


def bash(command: str) -> str:
    offline = ["unshare", "-rn", "timeout", "30", "bash", "-c", command]
    done = subprocess.run(offline, input="", capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}(exit code {done.returncode})"


def write_file(path: str, content: str) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return f"Wrote {Path(path).write_text(content)} characters to {path}."


TOOLS: dict[str, tuple[Callable[..., str], str, list[str]]] = {
    "list_files": (lambda path: "\n".join(sorted(os.listdir(path))), "List a folder.", ["path"]),
    "read_file": (lambda path: Path(path).read_text(), "Read a file.", ["path"]),
    "write_file": (write_file, "Create or overwrite a file.", ["path", "content"]),
    "bash": (bash, "Run a shell command.", ["command"]),
}
SYSTEM = "You are a coding agent in the user's project folder. Use the tools to do the task."


def ask(messages: list[Any], max_tokens: int) -> Any:
    tools = []
    for name, (_, description, names) in TOOLS.items():
        properties = {argument: {"type": "string"} for argument in names}
        schema = {"type": "object", "properties": properties, "required": names}
        function = {"name": name, "description": description, "parameters": schema}
        tools.append({"type": "function", "function": function})
    body = {"model": os.environ["LLM_MODEL_ID"], "messages": messages, "tools": tools}
    request = urllib.request.Request(
        os.environ["LLM_BASE_URL"] + "/chat/completions",
        json.dumps({**body, "temperature": 0, "max_tokens": max_tokens}).encode(),
        {"Content-Type": "application/json", "Authorization": f"Bearer {os.getenv('LLM_API_KEY')}"},
    )
    return json.load(urllib.request.urlopen(request))


def main(prompt: str, max_steps: int, max_tokens: int) -> None:
    messages: list[Any] = [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": prompt},
    ]
    usages = []
    for _ in range(max_steps):
        reply = ask(messages, max_tokens)
        usages.append(reply["usage"])
        message = reply["choices"][0]["message"]
        messages.append(message)
        if not message.get("tool_calls"):
            break
        for call in message["tool_calls"]:
            function = call["function"]
            try:
                result = TOOLS[function["name"]][0](**json.loads(function["arguments"]))
            except Exception as error:
                result = f"Error: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    print(
        json.dumps({"answers": [message.get("content") or ""], "usages": usages, "log": messages})
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
