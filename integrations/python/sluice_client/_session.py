"""What the framework adapters share: the events of one session, and the texts that the model gets."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .client import Client
from .protocol import Decision, DeniedError, SluiceError, is_enforced

type BlockHandler = Callable[[Decision], None]

_logger = logging.getLogger("sluice_client")

# True while a guarded tool runs. The prompt of an agent that the tool starts is the model's text, not the user's.
inside_tool = ContextVar("sluice_inside_tool", default=False)


@contextlib.contextmanager
def enter_tool() -> Iterator[None]:
    """Set inside_tool for the duration of the block."""
    token = inside_tool.set(True)
    try:
        yield
    finally:
        inside_tool.reset(token)


def qualify_mcp_tool(server: str | None, tool: str) -> str:
    """Return the policy's name for a server's tool, so that it cannot get the trust of a built-in tool."""
    return f"mcp__{server or 'server'}__{tool}"


@dataclass(frozen=True)
class ScanOutcome:
    """What to do with a tool's result. At most one field is set."""

    warning: str | None = None  # precedes the result
    replacement: str | None = None  # replaces a result that was not scanned


@dataclass(frozen=True)
class Session:
    """Sends the events of one conversation. Its methods block, and fail closed without ending the agent's run."""

    client: Client
    name: str
    agent: str | None
    on_block: BlockHandler | None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise SluiceError(f"the session must be a non-empty str, but is an empty or other {type(self.name)}")

    def send_message(self, parts: list[Any], *, message_id: str | None = None, is_nested: bool = False) -> None:
        """Send the message that starts a run. A str in parts is typed text, and any other value an attachment.

        It clears a restriction only if it has no attachment, and no other agent started the run.
        """
        if not any(parts):
            return
        if is_nested or inside_tool.get():
            origin = "agent"
        else:
            origin = "user" if all(isinstance(part, str) for part in parts) else "attachment"
        text = parts[0] if len(parts) == 1 else parts
        with contextlib.suppress(SluiceError):  # the client reports the message as unscanned before the next call
            self._judge(kind="user_message", id=message_id, origin=origin, text=text)

    def check_call(self, tool: str, arguments: dict[str, Any]) -> str | None:
        """Return None if the call may run, and otherwise the text that the model gets as its result."""
        try:
            decision = self._judge(kind="tool_call", tool=tool, args=arguments)
        except SluiceError:
            return "The call did not run, because Sluice could not check it."
        return str(DeniedError(decision)) if is_enforced(decision, "deny") else None

    def scan_result(self, tool: str, content: object) -> ScanOutcome:
        """Scan content, which is what the model would get of a tool's result or error."""
        try:
            return ScanOutcome(warning=self._judge(kind="tool_result", tool=tool, text=content).get("warning"))
        except SluiceError:
            return ScanOutcome(
                replacement="The tool ran, but its result is withheld, because Sluice could not scan it."
            )

    def _judge(self, **fields: Any) -> Decision:
        try:
            decision = self.client.judge({"session": self.name, "agent": self.agent, **fields})
        except SluiceError as error:
            _logger.error("%s in session %r: %s", fields["kind"], self.name, error)
            raise
        if self.on_block and is_enforced(decision, "block"):
            self.on_block(decision)
        return decision


def split_content(content: object) -> list[Any]:
    """Return a message's content, a str or a list of typed blocks, as the parts of Session.send_message."""
    blocks = content if isinstance(content, list) else [content]
    return [
        block.get("text") if isinstance(block, dict) and block.get("type") in ("text", "input_text") else block
        for block in blocks
    ]
