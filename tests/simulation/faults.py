"""What goes wrong, how often, and at which call."""

from collections import Counter
from dataclasses import dataclass, fields

from gossamer.errors import GossamerError
from tests.simulation.scheduler import Process

# After four deaths the product rightly gives a page up as `crashed`, and the oracle could not follow.
_MOST_DEATHS = 3
_ENDINGS = ("death", "error", "timeout")


class InjectedError(GossamerError):
    """A storage call that was throttled, or whose answer was lost."""


@dataclass(frozen=True)
class Rates:
    doomed: float = 0.0  # of invocations
    stalled: float = 0.0  # of calls
    denied_swap: float = 0.0  # of swaps that were made
    stale_read: float = 0.0
    dropped: float = 0.0  # of messages
    duplicated: float = 0.0
    delayed: float = 0.0

    @classmethod
    def drawn(cls, chance):
        """Each kind is off in some seeds, since one fault can hide another."""
        highest = cls(0.35, 0.03, 0.2, 0.8, 0.12, 0.4, 0.3)
        return cls(*(getattr(highest, f.name) * chance.choice((0, 0.3, 1)) for f in fields(cls)))


class Invocation(Process):
    def __init__(self, name, deadline, subjects, latency):
        super().__init__(deadline)
        self.name = name
        self.subjects = subjects  # the jobs or hosts that it works for
        self.latency = latency
        self.ending = None
        self.points_left = -1  # until its ending


class Faults:
    def __init__(self, scheduler, chance, rates, trace=None):
        self.rates = rates
        self.seen = Counter()  # what happened, so that a test can tell that everything does
        self.calls = 0
        self.alarms = {}  # what to do at the call with some number
        self._deaths = Counter()
        self._scheduler = scheduler
        self._chance = chance
        self._trace = trace

    def invocation(self, name, timeout, subjects):
        chance = self._chance
        latency = chance.choice((0.004, 0.02, 0.02, 0.15))
        invocation = Invocation(name, self._scheduler.now + timeout, subjects, latency)
        # What failed once is likely to fail again: that is how batches come to be split.
        again = self.rates.doomed and any(self._deaths[subject] for subject in subjects)
        if chance.random() < (0.5 if again else self.rates.doomed) and self._may_harm(invocation):
            invocation.ending = chance.choice(_ENDINGS)
            invocation.points_left = chance.randrange(chance.choice((16, 40, 80)))
        return invocation

    def failed(self, invocation):
        self._deaths.update(invocation.subjects)

    def forgive(self):
        self._deaths.clear()

    def happens(self, fault):
        rate = getattr(self.rates, fault)
        if rate and self._scheduler.process and self._chance.random() < rate:
            self.seen[fault] += 1
            return True
        return False

    def before(self, call, detail):
        """The point just before a storage call takes effect. The test's own calls pass untouched."""
        if invocation := self._scheduler.process:
            self.calls += 1
            if alarm := self.alarms.pop(self.calls, None):
                self._scheduler.after(0, alarm)
            seconds = invocation.latency * self._chance.random()
            if self.happens("stalled") and self._may_harm(invocation):
                seconds = 40 * self._chance.random() ** 3
            self._scheduler.wait(seconds)
            self._point(invocation, "before", call)
            self.note(call, detail)

    def after(self, call):
        if invocation := self._scheduler.process:
            self._point(invocation, "after", call)

    def note(self, what, detail=""):
        if self._trace:
            process = self._scheduler.process
            self._trace(f"{self._scheduler.now % 1e6:.3f} {process.name if process else '-'} {what} {detail}")

    def _point(self, invocation, side, call):
        invocation.points_left -= 1
        if invocation.points_left != -1 or not self._may_harm(invocation):
            return
        self.seen[f"{invocation.ending} {side} {call}"] += 1
        self.note(f"{invocation.ending} {side} {call}")
        if invocation.ending == "error":
            raise InjectedError(call)
        if invocation.ending == "timeout":
            # It makes a few more calls at its last moment, when others have long moved on.
            self._scheduler.wait(max(0, invocation.deadline - self._scheduler.now - 4 * invocation.latency))
        else:
            self._scheduler.die()

    def _may_harm(self, invocation):
        return all(self._deaths[subject] < _MOST_DEATHS for subject in invocation.subjects)
