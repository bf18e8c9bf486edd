from tests.support.proxies import proxy  # noqa: F401
from tests.support.web import certify, client, dns, serve_tls  # noqa: F401
