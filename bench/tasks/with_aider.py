"""Runs Aider on one job, which is JSON in the first argument, and prints the result as JSON."""

import json
import os
import sys
from typing import Any


def main() -> None:
    job = json.loads(sys.argv[1])
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        OPENAI_API_BASE=os.environ["LLM_BASE_URL"],
        OPENAI_API_KEY="none",
        PYTHONDONTWRITEBYTECODE="1",
    )
    import httpx  # These read the variables above.
    import litellm
    from aider.coders import Coder
    from aider.io import InputOutput
    from aider.models import Model

    replies: list[Any] = []

    def keep(response: Any) -> None:
        replies.append(json.loads(response.read()))

    transport = httpx.HTTPTransport(uds=job["socket"])
    litellm.client_session = httpx.Client(transport=transport, event_hooks={"response": [keep]})
    model = Model("openai/" + os.environ["LLM_MODEL_ID"])
    model.extra_params = job["parameters"]
    coder = Coder.create(
        main_model=model,
        edit_format="whole",
        io=InputOutput(yes=True, pretty=False, fancy_input=False),
        fnames=[job["file"]],
        use_git=False,
        stream=False,
        auto_test=bool(job["test"]),
        test_cmd=job["test"],
        detect_urls=False,
    )
    coder.max_reflections = job["tries"] - 1
    coder.summarize_start = lambda: None  # It would ask the model for more than the edits.
    coder.run(job["prompt"])
    result = {
        "type": "result",
        "tries": len(replies),
        "read": sum(reply["usage"]["prompt_tokens"] for reply in replies),
        "written": sum(reply["usage"]["completion_tokens"] for reply in replies),
        "log": [reply["choices"][0]["message"]["content"] for reply in replies],
    }
    print("\n" + json.dumps(result))


if __name__ == "__main__":
    main()
