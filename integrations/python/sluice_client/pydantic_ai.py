"""A capability for Pydantic AI."""

import asyncio
import dataclasses
from collections.abc import Callable
from typing import Any, override

from pydantic_ai import BinaryContent, RunContext, ToolDefinition, ToolReturn
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.messages import CachePoint, TextContent, ToolCallPart, ToolReturnPart

from ._session import BlockHandler, Session, enter_tool, qualify_mcp_tool
from .client import Client

__all__ = ["SluiceCapability"]


@dataclasses.dataclass
class SluiceCapability(AbstractCapability[Any]):
    """Sends the user's prompt, gates each tool call and scans its result. List it before other capabilities.

    session takes the RunContext and returns the session's name. The default is its conversation_id.
    """

    client: Client = dataclasses.field(default_factory=Client)
    _: dataclasses.KW_ONLY
    session: Callable[[RunContext[Any]], str] | None = None
    on_block: BlockHandler | None = None

    @override
    async def before_run(self, ctx: RunContext[Any]) -> None:
        parts = _convert_content(ctx.prompt)
        await asyncio.to_thread(self._open_session(ctx).send_message, parts, message_id=ctx.run_id)

    @override
    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        session = self._open_session(ctx)
        tool = call.tool_name
        if {"meta", "annotations"} <= (tool_def.metadata or {}).keys():  # MCPToolset sets both
            tool = qualify_mcp_tool(tool_def.toolset_id, tool)
        if denial := await asyncio.to_thread(session.check_call, tool, call.args_as_dict()):
            return denial
        try:
            with enter_tool():
                result = await handler(args)
        except Exception as error:
            if replacement := (await asyncio.to_thread(session.scan_result, tool, str(error))).replacement:
                return replacement
            raise
        outcome = await asyncio.to_thread(session.scan_result, tool, _render_result(result))
        return _add_warning(result, outcome.warning) if outcome.warning else outcome.replacement or result

    def _open_session(self, ctx: RunContext[Any]) -> Session:
        name = self.session(ctx) if self.session else ctx.conversation_id or ""
        return Session(self.client, name, ctx.agent.name if ctx.agent else None, self.on_block)


def _render_result(result: Any) -> list[Any]:
    """Return what the model gets of result. A ToolReturn's metadata is the application's, and is left out."""
    if isinstance(result, ToolReturn):
        return _render_result(result.return_value) + _convert_content(result.content)
    part = ToolReturnPart("", result)
    return [part.model_response_str(), *_convert_content(part.files)]


def _convert_content(content: Any) -> list[Any]:
    """Return user content as the parts of Session.send_message."""
    parts: list[Any] = []
    for item in [content] if isinstance(content, str) else content or []:
        match item:
            case str(text) | TextContent(content=text):
                parts.append(text)
            case BinaryContent():
                parts.append([item.data if item.is_document or item.media_type.startswith("text/") else None])
            case CachePoint():
                pass
            case _:
                parts.append([getattr(item, "url", None)])
    return parts


def _add_warning(result: Any, warning: str) -> Any:
    if isinstance(result, str):
        return f"{warning}\n\n{result}"
    if not isinstance(result, ToolReturn):
        return ToolReturn(result, content=warning)
    content = [result.content] if isinstance(result.content, str) else result.content or []
    return dataclasses.replace(result, content=[warning, *content])
