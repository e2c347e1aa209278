"""The types and errors of the service's protocol."""

from collections.abc import Callable, Iterable
from typing import Any, NotRequired, TypedDict

Decision = dict[str, Any]


class Signal(TypedDict):
    """A finding of the application's own detector. It counts in the gate like the match of a rule."""

    rule: str
    confidence: float
    category: NotRequired[str]


# Takes an event before it is sent, and returns the signals to add to it.
type Detector = Callable[[dict[str, Any]], Iterable[Signal]]


class SluiceError(Exception):
    """Sluice gave no decision, so the call or its result must not be used."""


class DeniedError(SluiceError):
    """Sluice denied a tool call."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(f"Sluice denied the call ({decision.get('reason')}). {decision.get('detail', '')}".strip())
        self.decision = decision


def is_enforced(decision: Decision, action: str) -> bool:
    """Return whether decision has the given action outside monitor mode."""
    return decision["action"] == action and not decision.get("monitor")
