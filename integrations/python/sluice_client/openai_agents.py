"""An agent class for the OpenAI Agents SDK."""

import asyncio
import copy
import dataclasses
import json
from collections.abc import Callable
from typing import Any, override

import agents
from agents import RunContextWrapper, ToolGuardrailFunctionOutput
from agents.tool import get_function_tool_origin
from agents.tool_context import ToolContext
from pydantic_core import to_jsonable_python

from ._session import BlockHandler, Session, inside_tool, qualify_mcp_tool, split_content
from .client import Client
from .protocol import SluiceError

__all__ = ["GuardedAgent"]

# These run at the model's provider, within one model request. No hook precedes them.
_HOSTED_TOOLS = (
    agents.CodeInterpreterTool,
    agents.FileSearchTool,
    agents.HostedMCPTool,
    agents.ImageGenerationTool,
    agents.ProgrammaticToolCallingTool,
    agents.ToolSearchTool,
    agents.WebSearchTool,
)


@dataclasses.dataclass
class GuardedAgent[Context](agents.Agent[Context]):
    """An Agent that sends the user's message, and adds guardrails to each function tool and MCP tool.

    session takes the RunContextWrapper and returns the session's name.
    """

    _: dataclasses.KW_ONLY
    session: Callable[[RunContextWrapper[Context]], str]
    client: Client = dataclasses.field(default_factory=Client)
    on_block: BlockHandler | None = None

    def __post_init__(self) -> None:
        if _MESSAGE_GUARDRAIL not in self.input_guardrails:  # a clone has it already
            self.input_guardrails = [_MESSAGE_GUARDRAIL, *self.input_guardrails]
        super().__post_init__()  # type: ignore[no-untyped-call]

    @override
    async def get_all_tools(self, run_context: RunContextWrapper[Context]) -> list[agents.Tool]:
        """Return the tools of this turn with guardrails, or raise SluiceError if one would run without them."""
        for handoff in self.handoffs:
            for target in _list_targets(handoff):
                if not isinstance(target, GuardedAgent):
                    raise SluiceError(f"handoff target {target.name!r} of {self.name!r} must be a GuardedAgent")
        return [self._guard_tool(tool) for tool in await super().get_all_tools(run_context)]

    def _guard_tool(self, tool: agents.Tool) -> agents.Tool:
        if isinstance(tool, _HOSTED_TOOLS):
            return tool
        if not isinstance(tool, agents.FunctionTool):
            raise SluiceError(f"{type(tool).__name__} takes no guardrails: give {self.name!r} a function tool instead")
        guardrails = _ToolGuardrails(self, tool)
        guarded = copy.copy(tool)  # other agents may share tool
        guarded.tool_input_guardrails = [
            agents.ToolInputGuardrail(guardrails.check_call, "sluice"),
            *(tool.tool_input_guardrails or ()),
        ]
        # A rejection skips the later guardrails, so the one that rejects to add a warning is last.
        guarded.tool_output_guardrails = [
            *(tool.tool_output_guardrails or ()),
            agents.ToolOutputGuardrail(guardrails.scan_result, "sluice"),
        ]
        return guarded


def _list_targets(handoff: object) -> list[agents.AgentBase[Any]]:
    """Return the known targets of an element of Agent.handoffs."""
    if not isinstance(handoff, agents.Handoff):
        return [handoff] if isinstance(handoff, agents.AgentBase) else []
    target = handoff._agent_ref and handoff._agent_ref()
    return [target] if target else list(handoff.target_agents)


def _open_session(agent: GuardedAgent[Any], context: RunContextWrapper[Any]) -> Session:
    return Session(agent.client, agent.session(context), agent.name, agent.on_block)


async def _send_message(context: RunContextWrapper[Any], agent: Any, items: Any) -> agents.GuardrailFunctionOutput:
    session = _open_session(agent, context)
    last_item = {"role": "user", "content": items} if isinstance(items, str) else items[-1] if items else {}
    if last_item.get("role") == "user":
        # After a handoff or in Agent.as_tool, the model has run since the user wrote.
        is_nested = isinstance(context, ToolContext) or context.usage.requests > 0
        parts = split_content(last_item.get("content"))
        await asyncio.to_thread(session.send_message, parts, message_id=last_item.get("id"), is_nested=is_nested)
    return agents.GuardrailFunctionOutput(output_info=None, tripwire_triggered=False)


_MESSAGE_GUARDRAIL = agents.InputGuardrail(_send_message, "sluice", run_in_parallel=False)


class _ToolGuardrails:
    """The guardrail functions of one tool."""

    def __init__(self, agent: GuardedAgent[Any], tool: agents.FunctionTool) -> None:
        self._agent = agent
        self._has_output_schema = tool.output_json_schema is not None
        self._name = tool.qualified_name
        if (origin := get_function_tool_origin(tool)) and origin.type is agents.ToolOriginType.MCP:
            self._name = qualify_mcp_tool(origin.mcp_server_name, tool.name)

    async def check_call(self, data: agents.ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        session = _open_session(self._agent, data.context)
        if denial := await asyncio.to_thread(session.check_call, self._name, _parse_arguments(data.context)):
            return ToolGuardrailFunctionOutput.reject_content(denial)
        inside_tool.set(True)  # each call has its own task, so the value ends with the call
        return ToolGuardrailFunctionOutput.allow()

    async def scan_result(self, data: agents.ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        call = data.context.tool_call
        # The model gets the output either as JSON, or as a string or content blocks.
        is_json = call is None or self._has_output_schema or getattr(call, "caller", None) is not None
        content: object = to_jsonable_python(data.output, fallback=str) if is_json else None
        if call and not is_json:
            content = agents.ItemHelpers.tool_call_output_item(call, data.output)["output"]
        session = _open_session(self._agent, data.context)
        outcome = await asyncio.to_thread(session.scan_result, self._name, content)
        if outcome.replacement:
            return ToolGuardrailFunctionOutput.reject_content(outcome.replacement)
        # A guardrail can only substitute a string, so other outputs get no warning.
        parts = split_content(content)
        if outcome.warning and not is_json and all(isinstance(part, str) for part in parts):
            return ToolGuardrailFunctionOutput.reject_content("\n\n".join([outcome.warning, *parts]))
        return ToolGuardrailFunctionOutput.allow()


def _parse_arguments(context: ToolContext[Any]) -> dict[str, Any]:
    """Return the call's arguments. Invalid JSON is sent as text, since a malformed event restricts its session."""
    try:
        arguments = json.loads(context.tool_arguments or "{}")
    except ValueError:
        arguments = context.tool_arguments
    return arguments if isinstance(arguments, dict) else {"input": arguments}
