"""Runs mini-swe-agent with its own settings for models without tool calls. Prints its outcome as
JSON."""

import json
import os
import shlex
import sys
from typing import Any

from minisweagent.agents.default import DefaultAgent
from minisweagent.config import get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_textbased_model import LitellmTextbasedModel


def make_model(settings: dict[str, Any], max_tokens: int) -> Any:
    settings["model_kwargs"] |= {
        "api_base": os.environ["LLM_BASE_URL"],
        "api_key": os.environ.get("LLM_API_KEY", "none"),
        "temperature": 0,
        "timeout": 3600,
        "max_tokens": max_tokens,
    }
    return LitellmTextbasedModel(
        model_name="openai/" + os.environ["LLM_MODEL_ID"],
        cost_tracking="ignore_errors",
        # To help a small model, ordinary fences count as commands, and the first one is run.
        action_regex=r"\A.*?```(?:mswea_bash_command|bash|sh)\s*\n(.*?)\n\s*```",
        **settings,
    )


def make_offline_environment(settings: dict[str, Any]) -> Any:
    environment = LocalEnvironment(**settings)
    execute = environment.execute
    environment.execute = lambda action: execute(
        {"command": shlex.join(["unshare", "-rn", "bash", "-c", action["command"]])}
    )
    return environment


def replies_of(agent: Any) -> list[Any]:
    return [m["extra"]["response"] for m in agent.messages if "response" in m.get("extra", {})]


def text_of(reply: Any) -> str:
    return str(reply["choices"][0]["message"]["content"] or "")


def end_when_stuck(agent: Any, repeats: int) -> None:
    query = agent.query

    def checked_query() -> Any:
        latest = list(map(text_of, replies_of(agent)[-repeats:]))
        if len(latest) == repeats and len(set(latest)) == 1:
            agent.config.step_limit = agent.n_calls
        return query()

    agent.query = checked_query


def main(prompt: str, max_steps: int, max_tokens: int) -> None:
    config = get_config_from_spec("mini_textbased.yaml")
    # The task goes last, so that the server's cache holds the instructions from task to task.
    task, instructions = config["agent"]["instance_template"].split("\n\n", 1)
    agent = DefaultAgent(
        make_model(config["model"], max_tokens),
        make_offline_environment(config["environment"]),
        system_template=config["agent"]["system_template"],
        instance_template=f"{instructions}\n{task}",
        step_limit=max_steps,
    )
    if repeats := int(os.environ["MAX_REPEATS"]):
        end_when_stuck(agent, repeats)
    submission = agent.run(prompt).get("submission", "")
    replies = replies_of(agent)
    outcome = {
        # It has no final answer, so each of its replies counts as one.
        "answers": [*map(text_of, replies), submission],
        "usages": [reply["usage"] for reply in replies],
        "log": [{"role": m["role"], "content": m["content"]} for m in agent.messages[2:]],
    }
    print(json.dumps(outcome))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
