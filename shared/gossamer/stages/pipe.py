"""Whole messages between the parse stage and its process."""

import socket

_COPIED_BYTES = 256 * 1024  # a copy of less costs less than a second call


class Pipe:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._reader = connection.makefile("rb", buffering=256 * 1024)

    def send(self, message: bytes, timeout: float | None = None) -> None:
        self._wait_up_to(timeout)
        head = len(message).to_bytes(8)
        for part in (head + message,) if len(message) < _COPIED_BYTES else (head, message):
            self._socket.sendall(part)

    def receive(self, timeout: float | None = None) -> bytes:
        """Raises TimeoutError, or EOFError if the other end has gone."""
        self._wait_up_to(timeout)
        return self._exactly(int.from_bytes(self._exactly(8)))

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _wait_up_to(self, timeout: float | None) -> None:
        if timeout != self._socket.gettimeout():
            self._socket.settimeout(timeout)

    def _exactly(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
