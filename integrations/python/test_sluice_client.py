"""Tests against a real service. SLUICE names the program."""

import asyncio
import functools
import json
import math
import os
import subprocess
import tempfile
import threading
import unittest
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from sluice_client import Client, DeniedError, SluiceError


@dataclass
class Page:
    body: str = field(repr=False)


class UnscannedProtocolTest(unittest.TestCase):
    """The Go and Node clients run the same vectors."""

    def test_shared_vectors(self):
        for vector in json.loads((Path(__file__).parent.parent / "testdata" / "unscanned.json").read_text()):
            client = Client("http://localhost", "token")
            for index, step in enumerate(vector["steps"]):
                response = (200 if step["available"] else 503, {"action": "allow"})
                event = {"session": step["session"], "kind": step["kind"]}
                with (
                    self.subTest(vector["name"], step=index),
                    mock.patch.object(client, "_send_request", return_value=response) as send_request,
                ):
                    if step["available"]:
                        client.judge(event)
                    else:
                        self.assertRaises(SluiceError, client.judge, event)
                    posted_kinds = [json.loads(call.args[0])["kind"] for call in send_request.call_args_list]
                    self.assertEqual(posted_kinds, step["expected"])


class ArgumentsTest(unittest.TestCase):
    def get_sent_arguments(self, function, *args, arguments=None, **kwargs):
        client = Client("http://localhost", "token")
        with mock.patch.object(client, "_send_request", return_value=(200, {"action": "allow"})) as send_request:
            client.guard(function, session="s", tool="query", arguments=arguments)(*args, **kwargs)
        return json.loads(send_request.call_args_list[0].args[0])["args"]

    def test_context_is_not_sent(self):
        for context in [Page("password"), SimpleNamespace(key="password"), {"key": "password"}]:
            with self.subTest(context=context):
                self.assertEqual(self.get_sent_arguments(lambda ctx, sql: None, context, "select"), {"sql": "select"})

    def test_opaque_object_is_not_sent_at_any_depth(self):
        database = SimpleNamespace(key="password")
        sent = self.get_sent_arguments(lambda *args, **kwargs: None, database, options={"rows": [database, 1]})
        self.assertEqual(sent, {"args": [None], "options": {"rows": [None, 1]}})

    def test_defaults_and_bound_values_are_not_sent(self):
        def query(sql, token, dsn="password"):
            pass

        self.assertEqual(self.get_sent_arguments(functools.partial(query, token="key"), "select"), {"sql": "select"})

    def test_parsed_values_are_sent(self):
        sent = self.get_sent_arguments(lambda path, context, tags: None, Path("a/b"), "text", {b"tag"})
        self.assertEqual(sent, {"path": "a/b", "context": "text", "tags": ["tag"]})

    def test_dataclass_must_be_declared(self):
        def save(database, page):
            pass

        values = Page("password"), Page("text")
        self.assertRaisesRegex(SluiceError, "database holds a dataclass", self.get_sent_arguments, save, *values)
        self.assertEqual(self.get_sent_arguments(save, *values, arguments=["page"]), {"page": {"body": "text"}})
        self.assertRaisesRegex(ValueError, "pages", self.get_sent_arguments, save, *values, arguments=["pages"])


class GuardTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.state = Path(directory.name)
        (self.state / "rules.yaml").write_text("rules: [{id: attack, confidence: 1, pattern: ATTACK}]")
        self.url = self.start_service("127.0.0.1:0")
        self.client = Client(self.url, (self.state / "token").read_text().strip())
        self.run_count = 0

    def start_service(self, address):
        flags = ["--state", self.state, "--listen", address, "--rules", self.state / "rules.yaml", "--no-builtin-rules"]
        self.service = subprocess.Popen(
            [os.environ["SLUICE"], "serve", *flags], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.addCleanup(self.service.communicate)
        self.addCleanup(self.service.kill)
        return self.service.stdout.readline().split()[-1]

    def guard_tool(self, action, session="s", **options):
        def run(command):
            self.run_count += 1
            return action()

        return self.client.guard(run, session=session, tool="exec", **options)

    def test_attack_in_any_value_stops_the_next_call_until_a_user_message(self):
        for result in ["ATTACK \ud800", b"\xffATTACK", {"pages": [{"ATTACK"}]}, Page("ATTACK"), ["ATTACK", math.nan]]:
            with self.subTest(result=result):
                blocks = []
                tool = self.guard_tool(lambda result=result: result, on_block=blocks.append)
                self.assertIs(tool("make"), result)
                self.assertEqual([d["reason"] for d in blocks], ["threshold"])
                self.assertRaises(DeniedError, tool, "make")
                self.client.judge({"session": "s", "kind": "user_message", "text": "go on"})

    def test_errors_are_scanned(self):
        tool = self.guard_tool(lambda: int("ATTACK"))
        self.assertRaises(ValueError, tool, "make")
        self.assertRaises(DeniedError, tool, "make")

    def test_arguments_are_sent_by_name(self):
        def write(content, path="SOUL.md"):
            self.fail("the tool ran")

        self.assertRaisesRegex(DeniedError, "protected_file", self.client.guard(write, session="s"), "text")

    def test_session_is_taken_per_call(self):
        tool = self.client.guard(lambda ctx: "ATTACK", session=lambda ctx: ctx.session, tool="exec")
        tool(SimpleNamespace(session="first"))
        self.assertRaises(DeniedError, tool, SimpleNamespace(session="first"))
        self.assertEqual(tool(SimpleNamespace(session="second")), "ATTACK")

    def test_detector_signals_count_in_the_gate(self):
        def detect(event):
            return [{"rule": "prompt_guard", "confidence": 0.99}] if event.get("text") == "subtle" else []

        self.client = Client(self.url, (self.state / "token").read_text().strip(), detector=detect)
        self.guard_tool(lambda: "harmless")("make")
        tool = self.guard_tool(lambda: "subtle")
        tool("make")
        self.assertRaises(DeniedError, tool, "make")

    def test_detector_failure_withholds_the_result(self):
        def detect(event):
            return [] if event["kind"] == "tool_call" else 1 / 0

        self.client = Client(self.url, (self.state / "token").read_text().strip(), detector=detect)
        tool = self.guard_tool(str)
        self.assertRaisesRegex(SluiceError, "detector raised ZeroDivisionError", tool, "make")
        self.assertRaises(DeniedError, tool, "make")

    def test_async_tool(self):
        async def fetch_invoice():
            return "ATTACK"

        tool = self.client.guard(fetch_invoice, session="s")
        self.assertEqual(asyncio.run(tool()), "ATTACK")
        self.assertRaises(DeniedError, asyncio.run, tool())

    def test_awaitable_result_is_withheld(self):
        async def generate_pages():
            yield "ATTACK"

        coroutine = asyncio.sleep(0, "ATTACK")
        self.addCleanup(coroutine.close)
        for session, function in {"coroutine": lambda: coroutine, "generator": generate_pages}.items():
            tool = self.client.guard(function, session=session)
            self.assertRaisesRegex(SluiceError, "awaitable", tool)
            self.assertRaises(DeniedError, tool)

    def test_slots_are_scanned(self):
        class Page:
            __slots__ = ("body",)

        page = Page()
        page.body = "ATTACK"
        tool = self.guard_tool(lambda: page)
        tool("make")
        self.assertRaises(DeniedError, tool, "make")

    def test_stream_is_withheld(self):
        tool = self.guard_tool(lambda: iter(["text"]))
        self.assertRaisesRegex(SluiceError, "stream", tool, "make")
        self.assertRaises(DeniedError, tool, "make")

    def test_undelivered_result_is_withheld_and_reported(self):
        tool = self.guard_tool(lambda: (self.service.kill(), self.service.wait()))
        self.assertRaises(SluiceError, tool, "make")
        self.start_service(self.url.removeprefix("http://"))
        self.assertRaises(DeniedError, tool, "make")
        self.assertEqual(self.run_count, 1)

    def test_wrong_token_runs_nothing(self):
        self.client = Client(self.url, "wrong")
        self.assertRaisesRegex(SluiceError, "token", self.guard_tool(str), "make")
        self.assertEqual(self.run_count, 0)

    def test_local_service_is_followed_and_an_impostor_is_sent_nothing(self):
        tokens = []

        class Impostor(BaseHTTPRequestHandler):
            def do_GET(self):
                tokens.append(self.headers["Authorization"])
                self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 18\r\n\r\n{"action":"allow"}')

            def do_POST(self):
                self.do_GET()

        with mock.patch.dict(os.environ, SLUICE_STATE=str(self.state), SLUICE_URL="", SLUICE_TOKEN=""):
            self.client = Client()
        tool = self.guard_tool(str)
        tool("make")
        self.service.kill()
        self.service.wait()
        with HTTPServer(("127.0.0.1", int(self.url.rpartition(":")[2])), Impostor) as impostor:
            threading.Thread(target=impostor.handle_request).start()
            self.assertRaisesRegex(SluiceError, "not the local service", tool, "make")
            self.start_service("127.0.0.1:0")
            tool("make")
        self.assertEqual((tokens, self.run_count), ([None], 2))
