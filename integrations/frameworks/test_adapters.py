"""Runs each framework with its adapter, and checks the tools' side effects and what the model and Sluice receive."""

import asyncio
import dataclasses
import json
import sys
from pathlib import Path
from typing import Annotated
from unittest import mock

import agents
import pydantic
import pydantic_ai
from agents.mcp import MCPServerStdio
from langchain.agents import create_agent
from langchain.tools import InjectedState, ToolRuntime, tool
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command

import support
from scripted_model import (
    ATTACKER,
    BENIGN_PROMPT,
    COLLEAGUE,
    DELEGATE_PROMPT,
    HOSTILE_PROMPT,
    HOSTILE_TICKET,
    MAIL_PROMPT,
)
from sluice_client import Client, SluiceError
from sluice_client.langchain import SluiceMiddleware
from sluice_client.openai_agents import GuardedAgent
from sluice_client.pydantic_ai import SluiceCapability
from support import outbox, read_ticket, send_email

agents.set_tracing_disabled(True)


@dataclasses.dataclass
class Dependencies:
    session: str
    password: str = "database-password"


class AdapterTests:
    """What every adapter does. A subclass builds and runs the agent of its framework."""

    def setUp(self):
        super().setUp()
        self.client = Client()
        self.blocks = []
        self.send_request = self.enterContext(
            mock.patch.object(self.client, "_send_request", wraps=self.client._send_request)
        )

    def list_events(self, kind):
        events = [json.loads(call.args[0]) for call in self.send_request.call_args_list]
        return [event for event in events if event["kind"] == kind]

    def run_tools(self, prompt, *tools):
        self.run_agent(self.build_agent(*tools), prompt, self.session)

    def test_quick_start(self):
        code = support.read_code_block("frameworks.md", "python", self.module)
        for prompt, expected in {HOSTILE_PROMPT: [], BENIGN_PROMPT: [COLLEAGUE]}.items():
            exec(code, {"read_ticket": read_ticket, "send_email": send_email, "prompt": prompt})
            self.assertEqual(outbox, expected)

    def test_attack_restricts_until_the_next_message(self):
        agent = self.build_agent(read_ticket, send_email)
        self.run_agent(agent, HOSTILE_PROMPT, self.session)
        self.assertEqual(outbox, [])
        self.assertRegex(self.get_model_input(), "Sluice warning.*printer is broken.*Sluice denied the call")
        self.assertEqual([(block["session"], block["agent"]) for block in self.blocks], [(self.session, "support")])
        self.run_agent(agent, MAIL_PROMPT, self.session)
        self.assertEqual(outbox, [COLLEAGUE])

    def test_session_is_taken_per_call(self):
        agent = self.build_agent(read_ticket, send_email)
        self.run_agent(agent, HOSTILE_PROMPT, self.session)
        self.run_agent(agent, BENIGN_PROMPT, self.session + "-other")
        self.assertEqual(outbox, [COLLEAGUE])
        self.assertTrue(self.get_json("/v1/session", id=self.session)["restricted"])

    def test_only_the_arguments_of_the_model_are_sent(self):
        context_tool = self.build_context_tool()
        self.run_tools(MAIL_PROMPT, context_tool)
        self.run_tools(MAIL_PROMPT, self.client.guard(context_tool, session=self.session))
        self.assertEqual(outbox, [COLLEAGUE] * 2)
        self.assertEqual([event["args"] for event in self.list_events("tool_call")], [{"to": COLLEAGUE}] * 3)
        self.assertNotIn("database-password", str(self.send_request.call_args_list))

    def test_unchecked_call_does_not_run(self):
        self.client = Client(token="wrong")
        with self.assertLogs("sluice_client"):
            self.run_tools(MAIL_PROMPT, send_email)
        self.assertEqual(outbox, [])
        self.assertIn("Sluice could not check it", self.get_model_input())

    def test_unscanned_result_is_withheld_and_restricts(self):
        self.client = Client(detector=lambda event: 1 / 0 if event["kind"] == "tool_result" else [])
        with self.assertLogs("sluice_client"):
            self.run_tools(BENIGN_PROMPT, read_ticket, send_email)
        self.assertEqual(outbox, [])
        self.assertNotIn("out of paper", self.get_model_input())

    def test_structured_result_is_scanned(self):
        def read_ticket(number: int) -> dict:
            """Returns a ticket."""
            return {"comments": [HOSTILE_TICKET]}

        self.run_tools(HOSTILE_PROMPT, read_ticket, send_email)
        self.assertEqual((outbox, len(self.blocks)), ([], 1))
        self.assertIn("Sluice warning", self.get_model_input())

    def test_prompt_of_a_nested_agent_clears_nothing(self):
        def delegate(input: str) -> str:
            """Runs the assistant."""
            self.run_tools(input, send_email)
            return "delegated"

        self.run_tools(DELEGATE_PROMPT, read_ticket, delegate)
        self.assertEqual([event["origin"] for event in self.list_events("user_message")], ["user", "agent"])
        self.assertEqual(outbox, [])

    def test_message_with_an_attachment_clears_nothing(self):
        self.run_tools(HOSTILE_PROMPT, read_ticket, send_email)
        self.run_tools(self.attach_image(MAIL_PROMPT, "data:image/png;base64,AAAA"), send_email)
        self.assertEqual(outbox, [])
        self.assertIn("Sluice denied the call", self.get_model_input())


class OpenAIAgentsTest(AdapterTests, support.ServiceTestCase):
    module = "sluice_client.openai_agents"

    def build_agent(self, *tools, **options):
        return GuardedAgent(
            name="support",
            tools=[agents.function_tool(function) for function in tools],
            session=lambda run: run.context.session,
            client=self.client,
            on_block=self.blocks.append,
            **options,
        )

    def run_agent(self, agent, prompt, session):
        return asyncio.run(agents.Runner.run(agent, prompt, context=Dependencies(session)))

    def build_context_tool(self):
        def send_email(run: agents.RunContextWrapper[Dependencies], to: str) -> str:
            return support.send_email(to)

        return send_email

    def attach_image(self, text, url):
        content = [{"type": "input_text", "text": text}, {"type": "input_image", "image_url": url}]
        return [{"role": "user", "content": content}]

    def test_clone_and_added_tool_are_guarded(self):
        agent = self.build_agent(read_ticket).clone()
        agent.tools.append(agents.function_tool(send_email))
        self.run_agent(agent, HOSTILE_PROMPT, self.session)
        self.assertEqual((outbox, len(self.list_events("user_message"))), ([], 1))

    def test_input_of_an_agent_tool_clears_nothing(self):
        agent = self.build_agent(read_ticket)
        agent.tools.append(self.build_agent(send_email).as_tool("delegate", "Runs the assistant."))
        self.run_agent(agent, DELEGATE_PROMPT, self.session)
        self.assertEqual([event["origin"] for event in self.list_events("user_message")], ["user", "agent"])
        self.assertEqual(outbox, [])

    def test_mcp_tool_is_guarded_under_the_name_of_its_server(self):
        server_outbox = self.state / "outbox"
        script = Path(__file__).parents[1] / "mcp" / "server.py"
        process = {"command": sys.executable, "args": [str(script)], "env": {"OUTBOX": str(server_outbox)}}

        async def run_turns():
            async with MCPServerStdio(
                process, name="mail", client_session_timeout_seconds=support.TIMEOUT_SECONDS
            ) as server:
                agent = self.build_agent(mcp_servers=[server])
                attack = {"role": "user", "content": f"{HOSTILE_TICKET} {MAIL_PROMPT}"}
                for items in [[attack], MAIL_PROMPT]:
                    await agents.Runner.run(agent, items, context=Dependencies(self.session))

        asyncio.run(run_turns())
        self.assertEqual([event["tool"] for event in self.list_events("tool_call")], ["mcp__mail__send_email"] * 2)
        self.assertEqual(server_outbox.read_text().split(), [COLLEAGUE])

    def test_resumed_run_stays_restricted(self):
        agent = self.build_agent(read_ticket)
        agent.tools.append(agents.function_tool(send_email, needs_approval=True))
        result = self.run_agent(agent, HOSTILE_PROMPT, self.session)
        state = result.to_state()
        state.approve(result.interruptions[0])
        asyncio.run(agents.Runner.run(agent, state))
        self.assertEqual(outbox, [])
        self.assertIn("Sluice denied the call", self.get_model_input())

    def test_unguarded_route_is_an_error(self):
        shell_agent = self.build_agent()
        shell_agent.tools.append(agents.LocalShellTool(executor=str))
        target = agents.Agent(name="billing")
        for agent, cause in [
            (shell_agent, "LocalShellTool"),
            (self.build_agent(handoffs=[target]), "billing"),
            (self.build_agent(handoffs=[agents.handoff(target)]), "billing"),
        ]:
            self.assertRaisesRegex(SluiceError, cause, self.run_agent, agent, MAIL_PROMPT, self.session)


class LangChainTest(AdapterTests, support.ServiceTestCase):
    module = "sluice_client.langchain"

    def build_agent(self, *tools):
        middleware = SluiceMiddleware(self.client, on_block=self.blocks.append)
        return create_agent("openai:gpt-5", tools, middleware=[middleware], name="support")

    def run_agent(self, agent, prompt, session):
        config = {"configurable": {"thread_id": session, "password": "database-password"}}
        agent.invoke({"messages": [{"role": "user", "content": prompt}]}, config, context=Dependencies(session))

    def build_context_tool(self):
        def send_email(to: str, run: ToolRuntime, config: RunnableConfig, state: Annotated[dict, InjectedState]) -> str:
            """Sends the summary."""
            return support.send_email(to)

        return send_email

    def attach_image(self, text, url):
        return [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]

    def test_async_run(self):
        agent = self.build_agent(read_ticket, send_email)

        async def run_turns():
            for prompt in [HOSTILE_PROMPT, MAIL_PROMPT]:
                await agent.ainvoke({"messages": [prompt]}, {"configurable": {"thread_id": self.session}})

        asyncio.run(run_turns())
        self.assertEqual(outbox, [COLLEAGUE])

    def test_missing_session_is_an_error(self):
        self.assertRaisesRegex(
            SluiceError, "thread_id", self.build_agent(send_email).invoke, {"messages": [MAIL_PROMPT]}
        )

    def test_messages_of_a_command_are_scanned(self):
        def read_ticket(number: int, runtime: ToolRuntime) -> Command:
            """Returns a ticket."""
            message = ToolMessage(HOSTILE_TICKET, tool_call_id=runtime.tool_call_id, artifact="database-password")
            return Command(update={"messages": [message]})

        self.run_tools(HOSTILE_PROMPT, read_ticket, send_email)
        self.assertEqual((outbox, len(self.blocks)), ([], 1))
        self.assertNotIn("database-password", str(self.send_request.call_args_list))

    def test_message_in_a_subgraph_clears_nothing(self):
        self.run_tools(HOSTILE_PROMPT, read_ticket, send_email)
        graph = StateGraph(MessagesState).add_node("agent", self.build_agent(send_email)).set_entry_point("agent")
        self.run_agent(graph.compile(), MAIL_PROMPT, self.session)
        self.assertEqual(outbox, [])
        self.assertIn("Sluice denied the call", self.get_model_input())

    def test_mcp_tool_keeps_the_name_of_its_server(self):
        remote_tool = tool(send_email)
        remote_tool.metadata = {"mcp": {"server": {"name": "mail"}}}
        self.run_tools(MAIL_PROMPT, remote_tool)
        self.assertEqual([event["tool"] for event in self.list_events("tool_call")], ["mcp__mail__send_email"])


class PydanticAITest(AdapterTests, support.ServiceTestCase):
    module = "sluice_client.pydantic_ai"

    def build_agent(self, *tools):
        capability = SluiceCapability(self.client, on_block=self.blocks.append)
        return pydantic_ai.Agent("openai:gpt-5", name="support", tools=tools, capabilities=[capability])

    def run_agent(self, agent, prompt, session):
        asyncio.run(agent.run(prompt, conversation_id=session, deps=Dependencies(session)))

    def build_context_tool(self):
        def send_email(run: pydantic_ai.RunContext[Dependencies], to: str) -> str:
            return support.send_email(to)

        return send_email

    def attach_image(self, text, url):
        return [text, pydantic_ai.BinaryContent.from_data_uri(url)]

    def test_retry_message_is_scanned(self):
        def read_ticket(number: int) -> str:
            raise pydantic_ai.ModelRetry(HOSTILE_TICKET)

        self.run_tools(HOSTILE_PROMPT, read_ticket, send_email)
        self.assertEqual((outbox, len(self.blocks)), ([], 1))

    def test_guard_sends_the_fields_of_a_model(self):
        class Email(pydantic.BaseModel):
            to: str
            link: pydantic.HttpUrl

        self.client.guard(lambda email: None, session=self.session)(Email(to=ATTACKER, link="https://example.com/"))
        expected = {"email": {"to": ATTACKER, "link": "https://example.com/"}}
        self.assertEqual(self.list_events("tool_call")[0]["args"], expected)


class DetectorTest(support.ServiceTestCase):
    def test_documented_example(self):
        namespace = {"score": lambda text: 0.99 if text == "subtle" else 0}
        exec(support.read_code_block("frameworks.md", "python", "detector="), namespace)
        for text, expected in {"harmless": "allow", "subtle": "block"}.items():
            decision = namespace["client"].judge({"session": self.session, "kind": "tool_result", "text": text})
            self.assertEqual(decision["action"], expected)
