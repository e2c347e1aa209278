"""Runs the frameworks behind the real LiteLLM proxy, whose guardrail is Sluice. LITELLM names the proxy's program."""

import asyncio
import functools
import itertools
import json
import os
import re
import time

import agents
import openai
import yaml

import support
from conversations import start_langchain, start_openai_agents, start_pydantic_ai
from scripted_model import (
    BENIGN_PROMPT,
    COLLEAGUE,
    FORWARD_PROMPT,
    HOSTILE_PROMPT,
    HOSTILE_TICKET,
    MAIL_PROMPT,
    create_id,
)
from support import outbox

agents.set_tracing_disabled(True)

MASTER_KEY = "sk-test-master-key-0123456789abcdef"
CONVERSATIONS = {
    f"{start.__name__}, stream={stream}": functools.partial(start, stream=stream)
    for start, stream in itertools.product([start_openai_agents, start_langchain, start_pydantic_ai], [False, True])
} | {"Responses API": functools.partial(start_openai_agents, use_responses=True)}


class ProxyTestCase(support.ServiceTestCase):
    """Runs the proxy with the settings of the quick start."""

    buffers_streams = True

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        quick_start = yaml.safe_load(support.read_code_block("litellm.md", "yaml", "guardrails:"))
        guardrail = quick_start["guardrails"][0]["litellm_params"] | {"api_base": cls.url}
        if not cls.buffers_streams:
            guardrail = {name: value for name, value in guardrail.items() if not name.startswith("streaming_")}
        unauthorized = guardrail | {"api_key": "wrong", "default_on": False}
        settings = {
            "model_list": [
                {"model_name": "gpt-5", "litellm_params": {"model": "openai/gpt-5", "api_base": cls.model.url}}
            ],
            "guardrails": [
                {"guardrail_name": "sluice", "litellm_params": guardrail},
                {"guardrail_name": "unauthorized", "litellm_params": unauthorized},
            ],
        }
        settings_path, log_path = cls.state / "litellm.yaml", cls.state / "litellm.log"
        settings_path.write_text(json.dumps(settings))
        variables = {
            "LITELLM_MASTER_KEY": MASTER_KEY,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
            "LITELLM_TELEMETRY": "False",
        }
        command = [os.environ["LITELLM"], "--config", settings_path, "--host", "127.0.0.1", "--port", "0"]
        with log_path.open("w") as log:
            proxy = cls.start_process(command, env=os.environ | variables, stdout=log, stderr=log, cwd=cls.state)
        deadline = time.monotonic() + support.TIMEOUT_SECONDS
        while not (match := re.search(r"running on (http://[\d.:]+)", log_path.read_text())):
            if proxy.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"LiteLLM did not start:\n{log_path.read_text()}")
            time.sleep(0.2)
        cls.client_options = {"base_url": f"{match[1]}/v1", "api_key": MASTER_KEY, "max_retries": 0}

    def run_turn(self, start_conversation, prompt, headers):
        async def run_with_client():
            async with openai.AsyncOpenAI(**self.client_options, default_headers=headers) as client:
                await start_conversation(client)(prompt)

        asyncio.run(run_with_client())

    def check_conversations(self, build_headers):
        for name, start_conversation in CONVERSATIONS.items():
            with self.subTest(name):
                outbox.clear()
                with self.assertRaisesRegex(Exception, "Sluice denied"):
                    self.run_turn(start_conversation, HOSTILE_PROMPT, build_headers())
                self.assertEqual(outbox, [])
                self.run_turn(start_conversation, BENIGN_PROMPT, build_headers())
                self.assertEqual(outbox, [COLLEAGUE])


class QuickStartTest(ProxyTestCase):
    def test_named_session(self):
        self.check_conversations(lambda: {"x-litellm-session-id": create_id("session")})

    def test_unnamed_session(self):
        self.check_conversations(dict)

    def test_only_a_new_message_clears(self):
        for headers in [{}, {"x-litellm-session-id": self.session}]:
            with self.subTest(headers), openai.OpenAI(**self.client_options, default_headers=headers) as client:
                complete = functools.partial(client.chat.completions.create, model="gpt-5")
                messages = [{"role": "user", "content": f"{FORWARD_PROMPT} ({self.session})"}]
                reply = complete(messages=messages).choices[0].message
                messages += [reply, {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": HOSTILE_TICKET}]
                for _ in range(2):
                    self.assertRaisesRegex(openai.BadRequestError, "restricted", complete, messages=messages)
                messages += [{"role": "assistant", "content": "Done."}, {"role": "user", "content": MAIL_PROMPT}]
                self.assertIn(
                    COLLEAGUE, complete(messages=messages).choices[0].message.tool_calls[0].function.arguments
                )

    def test_wrong_token_fails_closed(self):
        with openai.OpenAI(**self.client_options) as client, self.assertRaises(openai.APIStatusError):
            messages = [{"role": "user", "content": MAIL_PROMPT}]
            client.chat.completions.create(
                model="gpt-5", messages=messages, extra_body={"guardrails": ["unauthorized"]}
            )
        self.assertEqual(self.model.requests, [])


class UnbufferedStreamTest(ProxyTestCase):
    """With LiteLLM's defaults, the client has the whole call before the error. It must still not run the tool."""

    buffers_streams = False

    def test_unnamed_session(self):
        self.check_conversations(dict)
