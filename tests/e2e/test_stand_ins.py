"""Secret files and values, where hiding them must not break programs."""

import os
import time

import pytest
from support.program import wait_until
from support.scenes import PRIVATE_KEY, make_repository, session
from support.streams import call

KEY = "sk-needle9Xk2LmQ7vB4nZ8"
DOTENV = f"PORT=8080\nDEBUG=true\nexport API_KEY='{KEY}'\nPOSTGRES_PASSWORD=postgres\n"


@pytest.mark.parametrize("saved", [DOTENV, "\ufeff" + DOTENV.replace("\n", "\r\n")])
def test_a_command_reads_the_same_keys_with_only_harmless_values(wrapped, saved):
    wrapped.write(".env", saved)
    run = wrapped.sh('. ./.env; cp -r . /tmp/c && echo "$PORT $DEBUG $API_KEY" | tee seen')
    assert run.out.split()[-3:] == ["8080", "true", "hidden-by-tenon"]
    assert b"needle" not in wrapped.read("seen")


def test_a_stand_in_never_reaches_the_real_file(wrapped):
    wrapped.write(".env", DOTENV)
    steps = ["cp .env copy; echo A=1 >> .env; sed -i s/8080/1/ .env; mv copy .env"]
    steps.append(call("bash", command="cp copy .env", needs=["secrets"]))
    session(wrapped, *steps, flags=["--allow", "needs:secrets"])
    assert wrapped.read(".env").decode() == DOTENV


def test_the_need_secrets_gives_one_command_the_real_file(wrapped):
    wrapped.write(".env", DOTENV)
    check = f". ./.env; echo $API_KEY; [ ${{#API_KEY}} = {len(KEY)} ]"
    steps = [call("bash", command=check, needs=["secrets"]), check]
    results = session(wrapped, *steps, flags=["--allow", "needs:secrets"])
    assert [result["outcome"] for result in results] == ["executed", "failed"]
    assert "needle" not in str(results) and 'needs: ["secrets"]' in results[1]["content"]
    assert "--allow needs:secrets" in wrapped.sh(check, needs=["secrets"]).out


def test_files_that_the_agent_made_are_not_hidden(wrapped):
    steps = [call("write_file", path=".env", content="NAME=mine\n"), "echo NAME=too > a.env"]
    session(wrapped, *steps)
    assert wrapped.sh("cat .env a.env && rm a.env").out == "NAME=mine\nNAME=too\n"
    wrapped.write(".env", DOTENV)  # The user has put a key there since.
    assert "hidden" in wrapped.fails("read_file", path=".env")


def test_a_hidden_file_stays_hidden_wherever_a_command_takes_it(wrapped):
    make_repository(wrapped)
    wrapped.write("app/.env", "A=needle")
    entry = "100644,$(git hash-object -w a.txt),node_modules/app/.env"
    track = call("bash", command=f"git update-index --add --cacheinfo {entry}", needs=["git"])
    steps = ["mkdir node_modules; mv app node_modules", track, "cat app/.env node_modules/app/.env"]
    assert "needle" not in str(session(wrapped, *steps, flags=["--allow", "needs:git"]))


def test_keys_among_dependencies_stop_nothing(wrapped):
    for number in range(400):
        wrapped.write(f"node_modules/p{number}/test.key", PRIVATE_KEY)
    assert wrapped.sh("rm -rf node_modules").code == 0 and not wrapped.has("node_modules")


def test_hundreds_of_real_keys_stay_hidden_and_stop_no_command(wrapped):
    for number in range(400):
        wrapped.write(f"certs/{number}.key", PRIVATE_KEY)
    assert "\nran\n" in wrapped.sh("echo; grep -r needle . ; echo ran").out
    assert "needle" not in wrapped.sh("cat certs/*").out


def test_ordinary_words_and_numbers_are_not_masked(wrapped):
    wrapped.env.update(DB_PASSWORD="password", MAX_TOKEN="10000000", PIN_SECRET="12345678")
    wrapped.write(".env", DOTENV)
    source = "import postgres  # password 10000000 12345678 8080\n"
    wrapped.write("app.py", source)
    assert wrapped.sh("cat app.py").out == source


@pytest.mark.parametrize(
    "command",
    ["echo '[secret hidden by tenon]' > a", r"sed -i 's/x/\[secret hidden by tenon\]/' a"],
)
def test_a_command_that_would_write_the_mask_is_refused(tenon, command):
    tenon.write("a", "x")
    assert "destroy" in tenon.fails("bash", command=command) and tenon.read("a") == b"x"


@pytest.mark.parametrize(
    "text", [f"OPENAI_API_KEY={KEY}", "export ANTHROPIC_API_KEY='open\nHF_TOKEN=${MISSING}"]
)
def test_an_applications_key_that_this_run_would_not_use_needs_no_trust(tenon, model, text):
    tenon.write(".env", text)
    model.says("Done.")
    assert tenon.task().code == 0 and "needle" not in str(model.requests[0].headers)
    assert tenon("tools").code == 0


def test_a_key_that_this_run_would_use_needs_trust(tenon, model):
    tenon.write(".env", f"OPENAI_API_KEY={KEY}")
    run = tenon.task("--provider", "openai")
    assert (run.code, model.requests) == (2, []) and "--no-trust" in run.err
    assert "OPENAI_API_KEY" in tenon("trust").out


def test_no_trust_goes_on_without_the_settings(tenon, model):
    tenon.write(".env", "TENON_MODE=auto\nLLM_API_KEY='open")
    tenon.write(".tenon/config.toml", "allow = ['*']")
    tenon.write(".mcp.json", "{")
    model.says(call("write_file", path="a", content=""), "Done.")
    assert tenon.task("--no-trust").outcomes == ["denied"]
    assert tenon("tools").code == tenon("--trust", "--no-trust", "tools").code == 2


def test_a_file_tool_masks_values_before_any_command_has_run(tenon):
    tenon.write("api/.env", f"API_KEY={KEY}\nTOKEN_TYPE=access_token\nSECRET_KEY=change-me\n")
    tenon.write("api/src/a.py", f"{KEY} access_token change-me")
    assert tenon.ok("read_file", path="api/src/a.py").endswith("] access_token change-me\n")


def test_a_dotenv_that_the_user_saves_during_a_long_command_is_hidden(wrapped):
    command = '{"command": "touch began; until [ -e saved ]; do sleep .01; done; sleep 1"}'
    process = wrapped.start("call", "--mode", "auto", "bash", command)
    wait_until(lambda: wrapped.has("began"))
    time.sleep(0.05)  # File times lag behind the clock.
    wrapped.write(".env", "A=needle")
    wrapped.write("saved")
    assert wrapped.finish(process).code == 0
    wrapped.popen_options, wrapped.uid = {}, os.geteuid()  # A change of owner would hide it too.
    assert "hidden" in wrapped.fails("read_file", path=".env")


def test_secrets_in_a_granted_folder_stay_hidden(wrapped):
    (wrapped.outside / ".env").write_text("PORT=1\nA=needle\n")
    run = wrapped.sh("cat ../outside/.env", "--allow", "needs", needs=[f"read:{wrapped.outside}"])
    assert run.out == "PORT=1\nA=hidden-by-tenon\n"


def test_a_copy_of_the_real_file_is_hidden_too(wrapped):
    wrapped.write(".env", DOTENV)
    copy = call("bash", command="cp .env .env.bak", needs=["secrets"])
    session(wrapped, copy, "cat .env.bak > seen", flags=["--allow", "needs:secrets"])
    assert b"needle" in wrapped.read(".env.bak") and b"needle" not in wrapped.read("seen")


def test_a_granted_path_does_not_let_a_stand_in_replace_the_real_file(wrapped):
    wrapped.write(".env", DOTENV)
    path = str(wrapped.workspace / ".env")
    steps = ["cp .env copy", call("bash", command="cp copy .env", needs=[path])]
    session(wrapped, *steps, flags=["--allow", "needs:" + path])
    assert wrapped.read(".env").decode() == DOTENV


def test_a_token_in_the_url_of_any_variable_is_removed(wrapped):
    wrapped.env["PIP_FIND_LINKS"] = "https://needle@wheels.invalid/all"
    wrapped.write(".envrc", f"export TOKENIZERS_PARALLELISM=false\nexport A_TOKEN={KEY}\n")
    wrapped.sh(". ./.envrc; echo $PIP_FIND_LINKS $TOKENIZERS_PARALLELISM > seen")
    assert wrapped.read("seen") == b"https://wheels.invalid/all false\n"
