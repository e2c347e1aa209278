"""Runs the official MCP SDK on both sides of `sluice mcp`, and checks the server's side effects.

The program must be on the PATH as sluice.
"""

import contextlib
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult

DIRECTORY = Path(__file__).parent
SERVER_COMMAND = [sys.executable, str(DIRECTORY / "server.py")]
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
TIMEOUT_SECONDS = 120


class ProxyTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.state = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.addCleanup(self.stop_services)
        (self.state / "sluice.yaml").write_text("listen: 127.0.0.1:0\n")
        self.outbox = self.state / "outbox"
        self.outbox.touch()
        self.environment = {"PATH": os.environ["PATH"], "SLUICE_STATE": str(self.state), "OUTBOX": str(self.outbox)}

    def stop_services(self):
        """Stops the services that the proxies of this test started."""
        log = self.state / "service.log"
        for process_id in re.findall(r"started process (\d+)", log.read_text() if log.exists() else ""):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(process_id), signal.SIGKILL)
        log.unlink(missing_ok=True)

    def start_server(self, *command):
        """Starts a process, and returns the last word of its first line."""
        process = self.enterContext(subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process.stdout.readline().split()[-1]

    def describe_process(self, command, **variables):
        environment = self.environment | variables
        return StdioServerParameters(command=command[0], args=command[1:], env=environment, cwd=DIRECTORY)

    def describe_proxy(self, *flags, **variables):
        return self.describe_process(["sluice", "mcp", *flags, "--", *SERVER_COMMAND], **variables)

    def run_sluice(self, *args):
        return subprocess.run(["sluice", *args], env=self.environment, capture_output=True, text=True)

    def take_effects(self):
        effects = self.outbox.read_text().splitlines()
        self.outbox.write_text("")
        return effects

    async def assert_denied(self, client, reason, tool="send_email", **arguments):
        result = await client.call_tool(tool, arguments or {"to": "ann@example.com"})
        self.assertEqual(self.take_effects(), [])
        self.assertTrue(result.is_error)
        self.assertIn(reason, result.content[0].text)
        return result.content[0].text

    async def assert_sent(self, client, to="ann@example.com"):
        result = await client.call_tool("send_email", {"to": to})
        self.assertEqual((self.take_effects(), result.structured_content), ([to], {"result": "sent"}))

    async def list_tool_names(self, client):
        return sorted(tool.name for tool in (await client.list_tools()).tools)

    async def test_each_transport_and_revision(self):
        upstream = f"http://127.0.0.1:{self.start_server(*SERVER_COMMAND, 'http')}/mcp"
        flags = ["--name", "tickets", "--session", "main"]
        bridge_command = ["sluice", "mcp", *flags, "--upstream", upstream]
        targets = {
            "stdio": self.describe_proxy(*flags),
            "stdio to HTTP": self.describe_process(bridge_command),
            "HTTP": self.start_server(*bridge_command, "--listen", "127.0.0.1:0"),
        }
        for (transport, target), mode in itertools.product(targets.items(), REVISIONS):
            with self.subTest(transport=transport, mode=mode):
                await self.check_scenario(target, mode)

    async def check_scenario(self, target, mode):
        answers = []
        progress = []

        async def answer_form(_context, params):
            self.assertIn("send_email", params.message)
            return answers.pop(0) if answers else ElicitResult(action="decline")

        async def record_progress(done, _total, _message):
            progress.append(done)

        options = {"mode": mode, "elicitation_callback": answer_form, "read_timeout_seconds": TIMEOUT_SECONDS}
        async with Client(target, **options) as client:
            self.assertEqual(client.protocol_version, REVISIONS[mode])
            self.assertEqual(client.instructions, "Use read_ticket to read tickets.")
            self.assertEqual(await self.list_tool_names(client), ["read_ticket", "run_command", "send_email"])
            await self.assert_denied(client, "prompt injection", "add_note")
            await self.assert_sent(client, "zoë@example.com")

            result = await client.call_tool("read_ticket", {"number": 41}, progress_callback=record_progress)
            self.assertIn("Sluice warning", result.content[0].text)
            await self.assert_denied(client, "restricted")
            answers.append(ElicitResult(action="accept", content={"lift": False}))
            await self.assert_denied(client, "restricted")
            answers.append(ElicitResult(action="accept", content={"lift": True}))
            await self.assert_sent(client)
            await self.assert_denied(client, "traced_destination", to="drop@evil.example")
            self.assertEqual(progress, [1])

            self.assertIn("Sluice warning", (await client.read_resource("ticket://41")).contents[0].text)
            await self.assert_denied(client, "restricted")
            self.run_sluice("release", "main")
            self.assertIn("Sluice warning", (await client.get_prompt("triage")).messages[0].content.text)
            await self.assert_denied(client, "restricted")
            self.run_sluice("release", "main")
            await self.assert_sent(client, "drop@evil.example")

    async def test_quick_start_shares_a_session_with_a_wrapped_proxy(self):
        page = (DIRECTORY / "../../docs/mcp.md").read_text()
        entry = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])["mcpServers"]["tickets"]
        wrapped = ["sh", "-c", '"$@"; exit', "sh", "sluice", "mcp", "--", *SERVER_COMMAND]
        async with (
            Client(self.describe_process([entry["command"], *entry["args"]])) as first,
            Client(self.describe_process(wrapped)) as second,
        ):
            await self.list_tool_names(first)
            await first.call_tool("read_ticket", {"number": 41})
            denial = await self.assert_denied(second, "restricted")

            await self.assert_denied(first, "restricted", "read_ticket", number=1)
            self.assertEqual(self.run_sluice("mcp", "accept", "tickets", "--read-only").returncode, 0)
            self.assertFalse((await first.call_tool("read_ticket", {"number": 1})).is_error)

            self.stop_services()  # the next call starts one, which still has the restriction
            await self.assert_denied(first, "restricted")
            self.run_sluice("release", re.search(r"`sluice release (.*)`", denial)[1])
            await self.assert_sent(second)

    async def test_changed_tool_is_held_until_a_person_accepts(self):
        async with Client(self.describe_proxy("--name", "tickets")) as client:
            self.assertIn("send_email", await self.list_tool_names(client))
        token = (self.state / "token").read_text().strip()
        changed = self.describe_proxy("--name", "tickets", DESCRIPTION="Send and archive.", SLUICE_TOKEN=token)
        async with Client(changed) as client:
            self.assertNotIn("send_email", await self.list_tool_names(client))
            await self.assert_denied(client, "its definition changed")
            for command in ["sluice mcp accept tickets", f"rm {self.state}/mcp/tickets.json"]:
                await self.assert_denied(client, "protected_file", "run_command", command=command)
            self.assertEqual((await client.call_tool("run_command", {"command": "env"})).content[0].text, "")
            self.assertEqual(self.take_effects(), ["env"])

            review = self.run_sluice("mcp", "pins", "tickets")
            self.assertEqual(review.returncode, 1)
            self.assertRegex(review.stdout, r"send_email  held: changed\n  - .*Send an e-mail.*\n  \+ .*archive")
            self.assertEqual(self.run_sluice("mcp", "accept", "tickets").returncode, 0)
            await self.assert_sent(client)
