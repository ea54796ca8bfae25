"""Where the package mirrors and the git server listen."""

from dataclasses import dataclass

PORTS = {"pypi": 3141, "npm": 4873, "maven": 8081, "cargo": 8082, "go": 8083, "git": 8418}


@dataclass(frozen=True)
class Site:
    host: str
    address: str

    def url(self, service: str) -> str:
        return f"http://{self.host}:{PORTS[service]}"


LOCAL = Site("127.0.0.1", "127.0.0.1")
# To programs it is another machine. The name and the address are reserved for examples, and exist
# only in the benchmark's namespaces, on the loopback device.
REMOTE = Site("mirror.example", "203.0.113.10")
