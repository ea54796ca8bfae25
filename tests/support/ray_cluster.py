"""A real Ray cluster, and a scripted model, in a network namespace that has loopback alone."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from support.model_server import ModelServer
from support.program import BINARY, ROOT, wait_until

DRIVER = ROOT / "batch/tenon_batch.py"
RAY = Path(sys.executable).with_name("ray")
MODEL_PORT = 8000
ADDRESS = "127.0.0.2:6379"
NODE_IPS = {"head": "127.0.0.2", "second": "127.0.0.3"}
KEYS = {name: f"sk-only-on-{name}-5b1e9c07" for name in NODE_IPS}

# Runs in the new namespace. A socket stays in the namespace where it was made, so the tests can
# serve the model there from outside.
HOLDER = f"""
import socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
channel, listener = socket.socket(fileno=0), socket.create_server(("127.0.0.1", {MODEL_PORT}))
socket.send_fds(channel, [b"."], [listener.fileno()])
channel.recv(1)
"""
# Like another machine, a node has its own host name and no copy of the driver.
AS_MACHINE = 'hostname "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


class Network:
    """Ray probes outside addresses and listens on all of its own, so it runs only in here."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ray"))  # Short, for the sockets in it.
        self.env = {
            "HOME": str(self.folder),
            "RAY_TMPDIR": str(self.folder),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "PATH": "/usr/bin:/bin:/usr/sbin:/sbin",
            "LANG": "C.UTF-8",
        }
        self._channel, theirs = socket.socketpair()
        with theirs:
            command = ["unshare", "--map-root-user", "--net", sys.executable, "-c", HOLDER]
            self._holder = subprocess.Popen(command, stdin=theirs, env=self.env)
        descriptors = socket.recv_fds(self._channel, 1, 1)[1]
        assert descriptors, "these tests need user namespaces, unshare and ip"
        self.listener = socket.socket(fileno=descriptors[0])
        self.enter = ["nsenter", f"--target={self._holder.pid}", "--user", "--net"]
        self.enter.append("--preserve-credentials")
        self._namespace = os.readlink(f"/proc/{self._holder.pid}/ns/net")
        assert self._namespace != os.readlink("/proc/self/ns/net")
        assert self.interfaces() == ["lo"]

    def interfaces(self):
        listing = subprocess.check_output([*self.enter, "ip", "-json", "link"], env=self.env)
        return [link["ifname"] for link in json.loads(listing)]

    def processes(self, program=""):
        """Those in the namespace, and so started by these tests, whose program has that ending."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_inside = os.readlink(folder / "ns/net") == self._namespace
                if is_inside and os.readlink(folder / "exe").endswith(program):
                    found.append(int(folder.name))
        return found

    def kill(self, pid):
        """Only one of ours: the parent of an orphan, for one, belongs to the machine."""
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/ns/net") == self._namespace:
                os.kill(pid, signal.SIGKILL)

    def close(self):
        wait_until(lambda: not self._kill_processes())
        self._holder.wait()
        self._channel.close()
        self.listener.close()  # Last: while it is open, no other namespace can get this one's id.
        shutil.rmtree(self.folder)

    def _kill_processes(self):
        found = self.processes()
        for pid in found:
            self.kill(pid)
        return found


def model_settings(key):
    url = f"http://127.0.0.1:{MODEL_PORT}/v1"
    return {"LLM_BASE_URL": url, "LLM_MODEL_ID": "scripted", "LLM_API_KEY": key}


class Node:
    def __init__(self, network, name):
        home = Path(tempfile.mkdtemp(prefix=name, dir=network.folder))
        env = {**network.env, **model_settings(KEYS[name]), "HOME": str(home)}
        env["PATH"] += f":{BINARY.parent}"
        role = ["--head", "--include-dashboard=false"] if name == "head" else ["--address", ADDRESS]
        ray = [RAY, "start", "--block", *role, "--node-ip-address", NODE_IPS[name]]
        ray += ["--disable-usage-stats", "--num-cpus=1", "--object-store-memory=80000000"]
        machine = ["unshare", "--uts", "--mount", "sh", "-c", AS_MACHINE, "sh", name, DRIVER.parent]
        self.log = home / "ray-start.log"
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                [*network.enter, *machine, "setpriv", "--pdeathsig", "KILL", *ray],
                env={**env, "PYTHONUNBUFFERED": "1"},
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_until(lambda: "runtime started" in self.log.read_text() or not self.is_alive(), 120)
        assert self.is_alive(), self.log.read_text()

    def is_alive(self):
        return self._process.poll() is None

    def kill(self):
        """Ray's own daemons, with no warning. Its workers and their tenons are left as orphans."""
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


class SharedModel(ModelServer):
    """Serves many tenons at once, each by `self.reply(request)`, which may block."""

    def __init__(self, listener):
        super().__init__()
        self.reply = lambda request: f"Did {prompt_of(request)}"
        self._listener = listener

    def __enter__(self):
        super().__enter__()
        self._listener.settimeout(0.05)
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()
        return self

    def __exit__(self, *error):
        super().__exit__(*error)
        self._acceptor.join()

    def handle(self, http):
        own = ModelServer()  # A script and a latest request can't be shared between threads.
        own.rejections = self.rejections
        own.says(self._record_and_reply)
        own.handle(http)

    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    def _record_and_reply(self, request):
        self.requests.append(request)
        return self.reply(request)

    def _accept(self):
        while not self.closing.is_set():
            with suppress(TimeoutError):
                self._server.process_request(*self._listener.accept())


def prompt_of(request):
    """Without the paragraph that tenon puts before it."""
    first = next(message for message in request.messages if message["role"] == "user")
    return first["content"].partition("\n\n")[2]


def node_of(request):
    """Each node has a key of its own."""
    return next(name for name, key in KEYS.items() if key in request.headers["authorization"])
