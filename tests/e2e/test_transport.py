"""TLS and proxies, against servers on loopback. The name model.test exists only for the proxy."""

import select
import socket

import pytest
from support.loopback import LoopbackServer
from support.model_server import ModelServer


class Tunnel(LoopbackServer):
    """A proxy that takes every CONNECT to one port on loopback."""

    def __init__(self, port):
        self.target, self.asked = port, []

    def handle(self, http):
        self.asked.append(http.path)
        http.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        http.close_connection = True
        with socket.create_connection(("127.0.0.1", self.target)) as server:
            other = {server: http.connection, http.connection: server}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


def ask(tenon, url, **env):
    return tenon.task("--base-url", f"{url}/v1", "-m", "m", env=env)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_a_custom_authority(tenon, secure, certificate, variable):
    assert ask(tenon, secure.url, **{variable: certificate}).done["answer"] == "Hello."


def test_an_unknown_authority_or_a_wrong_name_fails_at_once(tenon, secure, certificate):
    by_name = secure.url.replace("127.0.0.1", "localhost")
    for run in ask(tenon, secure.url), ask(tenon, by_name, SSL_CERT_FILE=certificate):
        assert (run.done["error"]["kind"], run.notices) == ("network", [])
        assert "SSL_CERT_FILE" in run.err and secure.requests == []


@pytest.mark.parametrize("variable", ["https_proxy", "HTTPS_PROXY", "ALL_PROXY"])
def test_https_through_a_proxy(tenon, secure, certificate, variable):
    with Tunnel(secure.port) as proxy:
        run = ask(tenon, "https://model.test", SSL_CERT_FILE=certificate, **{variable: proxy.url})
    assert (run.done["answer"], proxy.asked) == ("Hello.", ["model.test:443"])


def test_http_through_a_proxy(tenon, model):
    model.says("Hello.")
    assert ask(tenon, "http://model.test", http_proxy=model.url).code == 0
    assert model.requests[0].path == "http://model.test/v1/chat/completions"


def test_loopback_is_not_proxied(tenon, model):
    model.says("Hello.")
    with ModelServer() as proxy:
        assert ask(tenon, model.url, http_proxy=proxy.url).code == 0
    assert proxy.requests == []
