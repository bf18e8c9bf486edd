"""Polite crawls of many hosts, and how time and memory grow with pages and hosts.

python benchmarks/wide.py rate --hosts 200 --delay 1 --pages 60     # pages on each host
python benchmarks/wide.py scale --hosts 100 --pages 1000
"""

import argparse
import asyncio
import multiprocessing
import socket
import struct
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path

import shop
from harness import GOSSAMER, free_port, timed

SO_TIMESTAMPNS = 35  # the kernel's time of arrival, which a busy server cannot distort
Maker = Callable[[int, int], str]
Arrivals = dict[str, list[float]]


def addresses(count: int) -> list[str]:
    return [f"127.1.{n // 250}.{n % 250 + 1}" for n in range(count)]


def serve(hosts: int, port: int, pages: int, latency: float, page: Maker, pipe: Connection) -> None:
    arrivals: Arrivals = defaultdict(list)
    loop = asyncio.new_event_loop()
    answering: dict[socket.socket, asyncio.Task[None]] = {}  # the loop itself does not keep them

    async def answer(connection: socket.socket, path: str) -> None:
        await asyncio.sleep(latency)
        number = int(path[6:-5]) if path.startswith("/item/") else 0
        body = b"" if path == "/robots.txt" else page(number, pages).encode()
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body)
        await loop.sock_sendall(connection, head + body)

    def read(connection: socket.socket, host: str) -> None:
        request, ancillary, _, _ = connection.recvmsg(8192, 64)
        if not request:
            loop.remove_reader(connection)
            connection.close()
            return
        seconds, nanoseconds = struct.unpack("ll", ancillary[0][2])
        arrivals[host].append(seconds + nanoseconds / 1e9)
        answering[connection] = loop.create_task(answer(connection, request.split()[1].decode()))

    def accept(listener: socket.socket, host: str) -> None:
        connection, _ = listener.accept()
        connection.setblocking(False)
        loop.add_reader(connection, read, connection, host)

    for host in addresses(hosts):
        listener = socket.create_server((host, port))
        listener.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        loop.add_reader(listener, accept, listener, host)
    loop.add_reader(pipe.fileno(), loop.stop)
    pipe.send("listening")
    loop.run_forever()
    pipe.send(dict(arrivals))


@contextmanager
def hosts_serving(
    hosts: int, pages: int, latency: float, page: Maker
) -> Iterator[tuple[list[str], Arrivals]]:
    """Gives the seeds, and a log that is filled in on leaving."""
    port, (ours, theirs) = free_port(), multiprocessing.Pipe()
    server = multiprocessing.Process(
        target=serve, args=(hosts, port, pages, latency, page, theirs), daemon=True
    )
    server.start()
    ours.recv()
    arrivals: Arrivals = {}
    yield [f"http://{host}:{port}/index.html" for host in addresses(hosts)], arrivals
    ours.send("stop")
    arrivals.update(ours.recv())


def rate(hosts: int, pages: int, delay: float, latency: float, scratch: Path) -> None:
    with hosts_serving(hosts, pages, latency, shop.page) as (seeds, arrivals):
        (scratch / "site.yaml").write_text(shop.site_file(seeds, str(delay), concurrency=4))
        timed([GOSSAMER, "crawl", "site.yaml"], scratch)
    gaps = [later - earlier for times in arrivals.values() for earlier, later in pairwise(times)]
    moments = [moment for times in arrivals.values() for moment in times]
    assert len(moments) == hosts * (pages + 1), "each page and robots.txt should be requested once"
    share = pages * delay / (max(moments) - min(moments))
    print(
        f"{hosts} hosts, {pages} pages each, delay {delay:g} s, latency {latency:g} s: "
        f"{share:.1%} of the allowed rate from first request to last; shortest gap {min(gaps):.4f} s"
    )


def scale(hosts: int, pages: int, scratch: Path) -> None:
    with hosts_serving(hosts, pages, 0, shop.bare_page) as (seeds, arrivals):
        site = shop.site_file(seeds, concurrency=4).replace(shop.FIELDS, " {name: h1}\n")
        (scratch / "site.yaml").write_text(f"{site}max_pages: {hosts * pages}\n")
        crawl = timed([GOSSAMER, "crawl", "site.yaml"], scratch)
    status = timed([GOSSAMER, "status", "site"], scratch)
    export = timed([GOSSAMER, "export", "site"], scratch, scratch / "items.jsonl")
    with (scratch / "items.jsonl").open("rb") as items:
        total = sum(1 for _ in items)
    assert total == hosts * pages == sum(map(len, arrivals.values())) - hosts
    print(
        f"{hosts} hosts, {total:,} pages: {crawl.wall / total * 1000:.3f} ms a page "
        f"({crawl.cpu / total * 1000:.3f} of CPU), {crawl.megabytes:.0f} MB in the largest process; "
        f"status {status.wall:.2f} s; export {export.wall:.1f} s in {export.megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["rate", "scale"])
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--pages", type=int, default=60, help="on each host")
    parser.add_argument("--delay", type=float, default=1.0)
    parser.add_argument("--latency", type=float, default=0.1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "rate":
            rate(arguments.hosts, arguments.pages, arguments.delay, arguments.latency, Path(scratch))
        else:
            scale(arguments.hosts, arguments.pages, Path(scratch))


if __name__ == "__main__":
    main()
