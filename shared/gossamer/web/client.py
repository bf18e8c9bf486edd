"""The way in to the web. Make one for a process: it is thread-safe, and keeps connections alive."""

from itertools import count

from gossamer.model import Request, Response
from gossamer.settings import Settings
from gossamer.web.gates import OpenGate
from gossamer.web.secrets import Secrets
from gossamer.web.session import Memory, Session
from gossamer.web.transport import Transport


class Client:
    def __init__(self, secrets: Secrets | None = None, transport: Transport | None = None) -> None:
        if transport is None:
            from gossamer.web.network import Network  # requests is slow to load

            transport = Network()
        self._secrets = secrets or Secrets()
        self._transport = transport
        self._turns = count()

    def session(self, settings: Settings, memory: Memory | None = None) -> Session:
        return Session(settings, memory or Memory(), self._transport, self._secrets, self._turns)

    def fetch(self, settings: Settings, request: Request) -> Response:
        """One page, unpaced, following redirects to any host that the guard permits."""
        return self.session(settings).wander(request, OpenGate())

    def close(self) -> None:
        self._transport.close()
