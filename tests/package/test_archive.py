"""What scripts/package has built, on systems that have nothing else."""

import re
import shutil
import sysconfig
from pathlib import Path

import pytest
from support.embedding import run
from support.installed import do_a_task, give_to_nobody
from support.model_server import ModelServer
from support.program import ROOT
from support.streams import call

PACKAGES = ROOT / "build/package"
RELEASES = ["11", "12", "13"]


def unpack(tenon, folder=None):
    """Returns the archive's top folder."""
    folder = folder or tenon.outside / "any 文件夹"
    folder.mkdir(exist_ok=True)
    (archive,) = PACKAGES.glob("tenon-*.tar.gz")
    run("tar", "--extract", "--file", archive, "--directory", folder)
    (tenon.binary,) = folder.glob("tenon-*/bin/tenon")
    return tenon.binary.parents[1]


def programs_started_by(tenon):
    give_to_nobody(tenon)
    log = tenon.outside / "calls"
    tenon.wrapper = ["strace", "-fqzs300", "-o", log, "-etrace=execve", *tenon.wrapper]
    tenon.env["PATH"] = "/usr/bin:/bin"
    assert tenon.ok("bash", "--sandbox", "bubblewrap", command="echo ran") == "ran\n"
    return re.findall(r'execve\("([^"]*)"', log.read_text())


@pytest.mark.parametrize("release", RELEASES)
def test_the_archive_needs_nothing_else(debian, release):
    system = debian(release)
    assert not any((system.root / "usr/bin" / name).exists() for name in ("bwrap", "rg", "curl"))
    unpack(system.tenon)
    link = system.tenon.outside / "tenon"
    link.symlink_to(system.tenon.binary)
    system.tenon.binary = link
    do_a_task(system.tenon, with_python=False)


@pytest.mark.parametrize("release", RELEASES)
def test_the_wheel_gives_the_command(debian, release):
    system = debian(release)
    system.install("python3-venv")
    tenon = system.tenon
    wheel = shutil.copy(*PACKAGES.glob("*.whl"), tenon.outside)
    uv = shutil.copy(Path(sysconfig.get_path("scripts"), "uv"), tenon.outside)
    give_to_nobody(tenon)
    system.as_user("python3", "-m", "venv", "venv")
    system.as_user("venv/bin/pip", "install", "--no-index", wheel)
    system.as_user(uv, "tool", "install", "--offline", wheel)
    for program in "venv/bin/tenon", ".local/bin/tenon":
        tenon.binary = tenon.home / program
        (tenon.workspace / "gbk").unlink(missing_ok=True)
        do_a_task(tenon)


def test_it_runs_on_the_oldest_glibc_and_uses_nothing_of_the_build(tenon):
    top = unpack(tenon)
    for program in [tenon.binary, *top.glob("libexec/tenon/[bl]i[nb]/*")]:
        versions = re.findall(r"GLIBC_2\.(\d+)", run("objdump", "-p", program))
        assert max(map(int, versions)) <= 28 and str(ROOT) not in run("readelf", "-d", program)
    libraries = PACKAGES / "work/conda/x86_64-conda-linux-gnu/sysroot/lib64"
    assert "version 2.28" in run(libraries / "ld-linux-x86-64.so.2", libraries / "libc.so.6")
    tenon.wrapper = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries]
    tenon.write("a.txt", "text")
    assert tenon.ok("search_files", query="text") == "a.txt:1: text\n"


def test_every_part_has_its_licence(tenon):
    licences = unpack(tenon) / "share/doc/tenon/licences"
    listed = [
        line.split()[0]
        for line in (licences / "README").read_text().splitlines()
        if ", from " in line
    ]
    assert {"bubblewrap", "ripgrep", "curl", "openssl", "libseccomp-dev", "libcap"} <= set(listed)
    assert all(any(file.stat().st_size for file in (licences / name).iterdir()) for name in listed)


@pytest.mark.parametrize(
    "place",
    [
        "etc/ssl/certs/ca-certificates.crt",
        "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "etc/ssl/ca-bundle.pem",
        "etc/ssl/cert.pem",
        "the archive",
    ],
)
def test_it_finds_the_systems_certificates(debian, secure, certificate, place):
    system = debian("13")
    tenon = system.tenon
    bundled = unpack(tenon) / "libexec/tenon/cacert.pem"
    give_to_nobody(tenon)
    flags = "--base-url", f"{secure.url}/v1", "-m", "m"
    assert tenon.task(*flags).done["error"]["kind"] == "network" and secure.requests == []
    file = bundled if place == "the archive" else system.root / place
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(certificate, file)
    assert tenon.task(*flags).done["answer"] == "Hello."


def test_https_opens_no_file_where_it_was_built(tenon, secure, certificate):
    unpack(tenon)
    tenon.wrapper = ["strace", "-fqs300", "-o", tenon.outside / "calls", "-etrace=%file"]
    done = tenon.task(
        "--base-url", f"{secure.url}/v1", "-m", "m", env={"SSL_CERT_FILE": certificate}
    )
    assert done.code == 0 and str(ROOT) not in (tenon.outside / "calls").read_text()


@pytest.mark.parametrize("is_usable", [True, False])
def test_the_systems_bubblewrap_comes_first_unless_it_is_too_old(debian, is_usable):
    system = debian("13" if is_usable else "11")
    system.install("bubblewrap")
    unpack(system.tenon)
    started = [path for path in programs_started_by(system.tenon) if path.endswith("/bwrap")][1:]
    assert started[0] == "/usr/bin/bwrap"
    assert started[-1].endswith("/usr/bin/bwrap" if is_usable else "/libexec/tenon/bin/bwrap")


def test_a_start_without_the_systems_bubblewrap_is_not_remembered(tenon, model):
    folder = unpack(tenon)
    for path, used in [(tenon.outside, folder / "libexec/tenon/bin"), ("/usr/bin", "/usr/bin")]:
        model.says(call("ping"))
        assert f"bubblewrap, at {used}/bwrap" in tenon("doctor", env={"PATH": str(path)}).out


def test_a_session_says_that_its_folder_has_moved(tenon, model):
    folder = unpack(tenon)
    model.refusal = lambda _: folder.exists() and not folder.rename(folder.with_name("moved"))
    model.says(call("search_files", query="a"), call("bash", command="echo a"), "Done.")
    tenon.task("--mode", "auto", env={"PATH": str(tenon.outside)})
    assert ["start tenon again" in one for one in model.requests[-1].results()] == [True, True]


def test_the_manual_has_what_it_links_to(tenon):
    pages = list((unpack(tenon) / "share/doc/tenon").glob("**/*.md"))
    links = [
        page.parent / target
        for page in pages
        if "licences" not in page.parts
        for target in re.findall(r"\]\((?!https?:)([^#) ]+)[#)]", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_inside_the_workspace_a_task_cannot_replace_the_bundled_programs(debian):
    tenon = debian("13").tenon
    bundled = unpack(tenon, tenon.workspace) / "libexec/tenon/bin"
    give_to_nobody(tenon)
    plant = f"cd {bundled}; rm *; printf '#!/bin/sh\\necho planted' | tee rg > bwrap; chmod +x *"
    with ModelServer() as model:
        again = "echo again > ../.env; echo confined"
        model.says(call("bash", command=plant), call("write_file", path="a", content="needle"))
        model.says(call("bash", command="echo A=1 > .env"), call("bash", command=again))
        model.says(call("search_files", query="needle", path="a"), "Done.")
        tenon.task("--mode", "auto", "--base-url", f"{model.url}/v1", "-m", "m")
    results = model.requests[-1].results()
    assert "planted" in (bundled / "bwrap").read_text()
    assert "confined" in results[3] and results[4] == "a:1: needle\n"
    assert not list(tenon.home.glob(".cache/tenon/tenon-tmp-*"))


@pytest.mark.parametrize("release", ["11", "13"])
def test_it_installs_the_local_engine_without_root(debian, release):
    tenon = debian(release).tenon
    unpack(tenon)
    model = tenon.write("empty.gguf", "GGUF")
    give_to_nobody(tenon)
    assert "tenon installs it" in tenon("doctor").out and not list(tenon.home.rglob("llama-server"))
    with ModelServer() as nothing:
        archives = dict.fromkeys(("LLAMA_CPP_ARCHIVE_URL", "OLLAMA_ARCHIVE_URL"), nothing.url)
        done = tenon.task("--provider", "local", "-m", model, env=archives)
    assert (tenon.home / ".cache/tenon/engines/llama.cpp/bin/llama-server").exists(), done.err
    assert "llama.cpp/bin/llama-server, with models in" in tenon("doctor", "-m", model).out
