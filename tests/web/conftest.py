from tests.support.web import certify, client, dns, serve_tls  # noqa: F401
