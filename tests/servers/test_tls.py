"""A private certificate, as both products come with. The test servers have none, so a stub does."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import pytest
import support

import lucene_bm25 as lb

pytestmark = pytest.mark.servers


class Greeting(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/plain")
        self.end_headers()
        self.wfile.write(b"hello")


def write_self_signed(path):
    x509 = support.library("cryptography.x509")
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=stub")
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    certificate = draft.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(certificate.public_bytes(pem) + private)


@pytest.fixture
def url(tmp_path):
    for library in ("elasticsearch", "opensearchpy"):
        support.library(library)
    write_self_signed(tmp_path / "stub.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "stub.pem")
    with HTTPServer(("127.0.0.1", 0), Greeting) as stub:
        stub.socket = context.wrap_socket(stub.socket, server_side=True)
        threading.Thread(target=stub.serve_forever).start()
        yield f"https://127.0.0.1:{stub.server_port}"
        stub.shutdown()


def test_a_private_authority_is_trusted_once_named(url, tmp_path, monkeypatch):
    with pytest.raises(lb.ServerError, match="SSL_CERT_FILE"):
        lb.connect(url, "docs")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "stub.pem"))
    with pytest.raises(lb.ServerError, match="does not answer as a search server"):
        lb.connect(url, "docs")
