"""Loaded by each Python of a fresh install, so that a host that nothing stands for is never contacted."""

import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
        if host == "0.0.0.0":  # waitress reads its default address so, even when it is given a socket
            return
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise RuntimeError(f"{host} is beyond loopback; add it to the example hosts")


sys.addaudithook(refuse_other_hosts)
