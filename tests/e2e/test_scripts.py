"""./tenon and the installers, with package managers and downloads of the test's own."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from support.loopback import LoopbackServer, respond
from support.program import ROOT

BASICS = "bash dirname readlink env find mkdir rm ln flock uname curl zstd tar chmod realpath gzip"


class Archive(LoopbackServer):
    body = b""

    def handle(self, http):
        respond(http, 200 if self.body else 404, self.body)


@pytest.fixture
def programs(tenon, tmp_path):
    """A PATH with the basics alone, and a function that adds a script to it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in BASICS.split():
        (folder / name).symlink_to(shutil.which(name))
    tenon.env["PATH"] = str(folder)

    def add(name, script=""):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add


def test_the_launcher_keeps_the_callers_folder_input_and_output(tenon):
    tenon.binary = ROOT / "tenon"
    tenon.write("here.txt", "content")
    assert tenon.ok("read_file", path="here.txt") == "content\n"


@pytest.mark.parametrize(("user", "prefix"), [(0, ""), (1000, "sudo ")])
def test_the_launcher_says_what_it_installs(tenon, programs, user, prefix):
    programs("id", f"echo {user}")
    programs("sudo", 'printf "sudo "; exec "$@"')
    programs("apt-get", 'echo "apt-get $*"')
    programs("dpkg-query", 'for p; do [ "$p" = ripgrep ] && printf not-; echo "installed $p"; done')
    tenon.binary = ROOT / "tenon"
    run = tenon("--version")
    assert run.out.startswith("tenon ") and run.out.count("\n") == 1
    assert run.err.splitlines()[0] == f"tenon: installing with {prefix}apt-get: ripgrep"
    assert f"{prefix}apt-get install -y -qq --no-remove --no-install-recommends ripgrep" in run.err


def test_the_launcher_keeps_the_users_kind_of_libcurl(tenon, programs):
    programs("apt-get", "exit 1")
    absent = "case $p in *-openssl-*|*-nss-*) printf not-;; esac"
    programs("dpkg-query", f'for p; do {absent}; echo "installed $p"; done')
    tenon.binary = ROOT / "tenon"
    run = tenon("--version")
    assert run.code == 0 and "installing" not in run.err


@pytest.mark.parametrize(
    ("release", "is_refused"),
    [
        ("VERSION_CODENAME=jammy", True),
        ("VERSION_CODENAME=virginia\nUBUNTU_CODENAME=jammy", True),
        ("VERSION_CODENAME=bullseye", True),
        ("VERSION_CODENAME=noble", False),
        ("ID=arch", False),
    ],
)
def test_the_launcher_stops_early_on_an_old_system(tenon, release, is_refused):
    file = tenon.write("os-release", f'PRETTY_NAME="Some Linux"\n{release}\n')
    real = Path("/etc/os-release").resolve()
    tenon.wrapper = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", file, real]
    tenon.binary = ROOT / "tenon"
    run = tenon("--version")
    assert run.code == (2 if is_refused else 0)
    assert ("Some Linux are too old" in run.err and "Ubuntu 24.04" in run.err) == is_refused


def test_on_another_system_the_launcher_lists_what_to_install(tenon, programs):
    tenon.binary = ROOT / "tenon"
    run = tenon("--version")
    assert (run.code, run.out) == (2, "") and "libcurl4-openssl-dev" in run.err


@pytest.fixture
def archive(tenon):
    with Archive() as server:
        tenon.env["OLLAMA_ARCHIVE_URL"] = f"{server.url}/ollama.tar.zst"
        tenon.write("bin/ollama", "#!/bin/sh\necho from the archive; exit 1").chmod(0o755)
        tar = ["tar", "--zstd", "-cf", "-", "-C", tenon.workspace, "bin"]
        server.body = subprocess.run(tar, capture_output=True, check=True).stdout
        yield server


def install(tenon, script, program):
    """The run, and the text of the program that it installed."""
    tenon.binary = ROOT / "scripts" / script
    path = tenon.outside / "engine/bin" / program
    return tenon(tenon.outside / "engine"), path.read_text() if path.exists() else None


install_ollama = partial(install, script="install-ollama", program="ollama")
install_llama_cpp = partial(install, script="install-llama-cpp", program="llama-server")


def test_ollama_comes_from_conda_first(tenon, programs, archive):
    programs(
        "micromamba", 'mkdir -p "$5/bin"; echo "$*" > "$5/bin/ollama"; chmod +x "$5/bin/ollama"'
    )
    assert "-c conda-forge ollama=" in install_ollama(tenon)[1]


def test_ollama_comes_from_homebrew_next(tenon, programs, archive):
    programs("brew", f'[ "$1" = install ] || echo {tenon.workspace}')
    tenon.write("bin/ollama", "brewed")
    assert install_ollama(tenon)[1] == "brewed"


def test_ollama_comes_from_the_archive_last(tenon, programs, archive):
    programs("conda", "exit 1")
    assert "from the archive" in install_ollama(tenon)[1]


@pytest.mark.parametrize("size", [0, 60])
def test_a_missing_or_cut_archive_installs_nothing(tenon, programs, archive, size):
    archive.body = archive.body[:size]
    run, program = install_ollama(tenon)
    assert (run.code, program) == (1, None) and "OLLAMA_ARCHIVE_URL" in run.out


def test_the_engine_is_installed_only_when_the_local_model_is_wanted(
    tenon, model, programs, archive
):
    (tenon.outside / "bin").mkdir()
    tenon.binary = shutil.copy(tenon.binary, tenon.outside / "bin")
    local = {"LLM_BASE_URL": None, "LLM_MODEL_ID": None, "HF_ENDPOINT": archive.url}
    run = tenon.task(env=local)
    assert run.code == 2
    assert all(way in run.err for way in ("ollama.com", "HF_ENDPOINT", ".gguf", "DEEPSEEK_API_KEY"))

    tenon.env["TENON_ENGINE_INSTALLER"] = ROOT / "scripts/install-ollama"
    model.says("Hosted.")
    assert tenon.task().code == 0 and not (tenon.outside / "libexec").exists()
    run = tenon.task(env=local)
    assert "Installing Ollama" in run.err and "was:\nfrom the archive" in run.err


SERVER = "#!/bin/sh\necho 'version: {} (abc)'; [ $1 = --version ] || {{ echo \"{} $*\"; exit 1; }}"


@pytest.fixture
def llama_archive(tenon):
    with Archive() as server:
        tenon.env["LLAMA_CPP_ARCHIVE_URL"] = f"{server.url}/llama.tar.gz"
        tenon.write("llama-b1/llama-server", SERVER.format(12000, "archive")).chmod(0o755)
        tar = ["tar", "-czf", "-", "-C", tenon.workspace, "llama-b1"]
        server.body = subprocess.run(tar, capture_output=True, check=True).stdout
        yield server


def test_a_folder_that_has_other_things_is_not_installed_into(tenon, programs, llama_archive):
    (tenon.outside / "engine").mkdir()
    run, program = install_llama_cpp(tenon)
    assert (run.code, program) == (1, None) and "does not exist" in run.out


@pytest.mark.parametrize(("build", "origin"), [(12000, "brewed"), (5000, "archive")])
def test_without_apt_llama_cpp_comes_from_homebrew_unless_that_is_too_old(
    tenon, programs, llama_archive, build, origin
):
    programs("brew", f'[ "$1" = install ] || echo {tenon.workspace}')
    tenon.write("bin/llama-server", SERVER.format(build, "brewed")).chmod(0o755)
    assert origin in install_llama_cpp(tenon)[1]


@pytest.mark.parametrize("size", [0, 60])
def test_a_missing_or_cut_archive_installs_no_llama_cpp(tenon, programs, llama_archive, size):
    llama_archive.body = llama_archive.body[:size]
    run, program = install_llama_cpp(tenon)
    assert (run.code, program) == (1, None) and "LLAMA_CPP_ARCHIVE_URL" in run.out


def test_the_systems_own_package_comes_first_and_needs_no_root(tenon, programs, llama_archive):
    tenon.write("p/usr/bin/llama-server", SERVER.format(12000, "system")).chmod(0o755)
    tenon.write("p/usr/lib/x86_64-linux-gnu/ggml/backends0/libggml-cpu.so")
    tenon.write("p/DEBIAN/control", "Package: p\nVersion: 1\nArchitecture: all\n")
    subprocess.run(
        ["dpkg-deb", "--build", "p"], cwd=tenon.workspace, check=True, capture_output=True
    )
    programs("apt-cache")
    programs("id", "echo user")
    programs("dpkg-deb", 'PATH=/usr/bin exec dpkg-deb "$@"')
    programs(
        "apt-get", f'case "$*" in *download*) ln -s {tenon.workspace}/p.deb .;; *) exit 1;; esac'
    )
    assert install_llama_cpp(tenon)[0].code == 0
    tenon.binary = tenon.outside / "engine/bin/llama-server"
    assert "system --flag" in tenon("--flag").out


@pytest.mark.parametrize(
    ("on_path", "flags", "started"),
    [
        ({"llama-server": 12000, "ollama": 0}, [], "llama-server --model"),
        ({"llama-server": 12000, "ollama": 0}, ["--engine", "ollama"], "ollama serve"),
        ({"llama-server": 5000, "ollama": 0}, [], "ollama serve"),
        ({"ollama": 0}, [], "ollama serve"),
        ({"ollama": 0}, ["--engine", "llamacpp"], "archive --model"),
        ({}, [], "archive --model"),
    ],
)
def test_the_choice_of_an_engine(tenon, programs, llama_archive, on_path, flags, started):
    (tenon.outside / "bin").mkdir()
    tenon.binary = shutil.copy(tenon.binary, tenon.outside / "bin")
    tenon.env["TENON_LLAMA_CPP_INSTALLER"] = ROOT / "scripts/install-llama-cpp"
    for name, build in on_path.items():
        programs(name, SERVER.format(build, name))
    run = tenon.task("-m", tenon.write("model.gguf", "GGUF"), *flags)
    assert started in run.err and ("build 5000" in run.err) == (5000 in on_path.values())
    assert "--model" not in started or all(
        flag in run.err for flag in ("--offline", "--no-ui", ".sock")
    )
