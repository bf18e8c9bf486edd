"""How the frontier has its say in each hop of a fetch."""

from typing import Protocol

from gossamer.model import Failure


class Gate(Protocol):
    def refusal(self, url: str) -> Failure | None:
        """Scope and robots.txt. Asked for each redirect hop, but not for the first URL."""

    def has_time(self) -> bool:
        """If not, the next hop is not made, and the redirect is returned."""

    def wait(self) -> None:
        """Block until it is this request's turn on the host. Called before every hop."""

    def sent(self) -> None:
        """Called once after each `wait`, as soon as the request is written or sending has failed."""


class OpenGate:
    """Holds nothing back."""

    def refusal(self, url: str) -> Failure | None:
        return None

    def has_time(self) -> bool:
        return True

    def wait(self) -> None:
        pass

    def sent(self) -> None:
        pass
