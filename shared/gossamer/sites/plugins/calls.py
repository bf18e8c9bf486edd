"""The ways to call the plugins that define a hook: all of them, the first to answer, or in a chain."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from pluggy import HookImpl

from gossamer.sites.plugins.hooks import PREFIX

T = TypeVar("T")


class Calls:
    """pluggy gives every plugin the same arguments, where ours get their predecessor's result."""

    def __init__(self, implementations: Mapping[str, Sequence[HookImpl]]) -> None:
        self._by_hook = {name.removeprefix(PREFIX): found for name, found in implementations.items()}

    def defines(self, hook: str) -> bool:
        return bool(self._by_hook[hook])

    def each(self, hook: str) -> Iterator[Callable[..., Any]]:
        """A function for each plugin, that takes all of the hook's arguments by name."""
        return (partial(_call, implementation) for implementation in self._by_hook[hook])

    def tell(self, hook: str, **arguments: Any) -> None:
        for call in self.each(hook):
            call(**arguments)

    def first(self, hook: str, **arguments: Any) -> Any:
        answers = (call(**arguments) for call in self.each(hook))
        return next((answer for answer in answers if answer is not None), None)

    def around(
        self,
        hook: str,
        subject: str,
        default: Callable[[Any], T],
        accept: Callable[[Any, Any], T],
        **fixed: Any,
    ) -> Callable[[Any], T]:
        """`default` with the plugins wrapped around it, the first outermost.

        Each is given the function inside it under the hook's name. `accept(answer, subject)` checks
        what it returns.
        """

        def layer(call: Callable[..., Any], inner: Callable[[Any], T], value: Any) -> T:
            results: list[T] = []

            def remembered(value: Any) -> T:
                results.append(inner(value))
                return results[-1]

            answer = call(**fixed, **{subject: value, hook: remembered})
            if answer is not None:
                return accept(answer, value)
            return results[-1] if results else inner(value)  # a forgotten `return` fetches nothing twice

        for call in reversed(list(self.each(hook))):
            default = partial(layer, call, default)
        return default


def _call(implementation: HookImpl, /, **arguments: Any) -> Any:
    wanted = (*implementation.argnames, *implementation.kwargnames)
    return implementation.function(**{name: arguments[name] for name in wanted if name in arguments})


def wrong_answer(hook: str, answer: object, expected: str) -> TypeError:
    return TypeError(f"{PREFIX}{hook} returned {type(answer).__name__}; it may return {expected} or None")
