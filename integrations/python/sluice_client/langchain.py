"""Middleware for LangChain's create_agent."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, override

from langchain.agents.middleware import AgentMiddleware, AgentState, ToolCallRequest
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage, convert_to_messages
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import Runtime
from langgraph.types import Command

from ._session import BlockHandler, Session, enter_tool, qualify_mcp_tool, split_content
from .client import Client
from .protocol import SluiceError

__all__ = ["SluiceMiddleware"]

type _Result = ToolMessage | Command[Any]


class SluiceMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Sends the user's message, gates each tool call and scans its result. List it before other middleware.

    session takes the runtime and returns the session's name. The default is the thread_id of the run's config.
    """

    def __init__(
        self,
        client: Client | None = None,
        *,
        session: Callable[[Any], str] | None = None,
        on_block: BlockHandler | None = None,
    ) -> None:
        self._client = client or Client()
        self._get_session_name = session or _get_thread_id
        self._on_block = on_block

    @override
    def before_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        session = self._open_session(runtime)
        if state["messages"] and isinstance(message := state["messages"][-1], HumanMessage):
            # In a subgraph, the outer graph's nodes write HumanMessages too.
            is_subgraph = "|" in get_config()["configurable"].get("checkpoint_ns", "")
            session.send_message(split_content(message.content), message_id=message.id, is_nested=is_subgraph)

    @override
    async def abefore_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.before_agent, state, runtime)

    @override
    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        call = _Call(self._open_session(request.runtime), request)
        if denial := call.check():
            return denial
        try:
            with enter_tool():
                result = handler(request)
        except Exception as error:
            if replacement := call.scan_error(error):
                return replacement
            raise
        return call.scan_result(result)

    @override
    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        call = _Call(self._open_session(request.runtime), request)
        if denial := await asyncio.to_thread(call.check):
            return denial
        try:
            with enter_tool():
                result = await handler(request)
        except Exception as error:
            if replacement := await asyncio.to_thread(call.scan_error, error):
                return replacement
            raise
        return await asyncio.to_thread(call.scan_result, result)

    def _open_session(self, runtime: object) -> Session:
        agent = get_config().get("metadata", {}).get("lc_agent_name")
        return Session(self._client, self._get_session_name(runtime), agent, self._on_block)


class _Call:
    """The blocking steps around one tool call."""

    def __init__(self, session: Session, request: ToolCallRequest) -> None:
        self._session = session
        self._request = request
        self._tool = request.tool_call["name"]
        if request.tool and (mcp := (request.tool.metadata or {}).get("mcp")) is not None:
            self._tool = qualify_mcp_tool(mcp.get("server", {}).get("name"), self._tool)

    def check(self) -> ToolMessage | None:
        """Return the denial, if any. LangChain injects its own arguments only after this hook."""
        denial = self._session.check_call(self._tool, self._request.tool_call["args"])
        return self._build_error(denial) if denial else None

    def scan_error(self, error: Exception) -> ToolMessage | None:
        """Return a replacement if error, which outer middleware may show to the model, could not be scanned."""
        if isinstance(error, GraphBubbleUp):  # an interrupt, not a failure
            return None
        replacement = self._session.scan_result(self._tool, str(error)).replacement
        return self._build_error(replacement) if replacement else None

    def scan_result(self, result: _Result) -> _Result:
        """Scan the messages that result adds. Artifacts and other state never reach the model, and are not sent."""
        history_ids = {message.id for message in self._request.state["messages"]} - {None}
        messages = [message for message in _list_messages(result) if message.id not in history_ids]
        outcome = self._session.scan_result(self._tool, [message.content for message in messages])
        if outcome.replacement:
            return self._build_error(outcome.replacement)
        for message in messages:
            if outcome.warning and isinstance(message, ToolMessage):
                if isinstance(message.content, str):
                    message.content = f"{outcome.warning}\n\n{message.content}"
                else:
                    message.content = [{"type": "text", "text": outcome.warning}, *message.content]
        return result

    def _build_error(self, text: str) -> ToolMessage:
        call = self._request.tool_call
        return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")


def _list_messages(result: object) -> list[BaseMessage]:
    """Return the messages in a tool's result: a message, a Command, or a list of them."""
    if isinstance(result, list):
        return [message for item in result for message in _list_messages(item)]
    if not isinstance(result, Command):
        return convert_to_messages([result])  # type: ignore[list-item]
    update = dict(result.update) if isinstance(result.update, (list, tuple)) else result.update
    messages = update.get("messages") if isinstance(update, dict) else getattr(update, "messages", None)
    return _list_messages(messages or [])


def _get_thread_id(_runtime: object) -> str:
    thread_id = get_config()["configurable"].get("thread_id")
    if thread_id is None:
        raise SluiceError('no session: pass {"configurable": {"thread_id": ...}}, or SluiceMiddleware(session=...)')
    return str(thread_id)
