"""Exports the spans of each framework's real instrumentation to /v1/traces, and checks the decisions."""

import os
import re
import subprocess
import sys
from pathlib import Path

import support
from scripted_model import ATTACKER, COLLEAGUE, HOSTILE_PROMPT, MAIL_PROMPT


class OpenTelemetryTest(support.ServiceTestCase):
    def list_decisions(self):
        """Returns the audited decisions, oldest first."""
        return [entry["decision"] for entry in reversed(self.get_json("/v1/report")["recent"])]

    def check_instrumentation(self, name):
        for export_unit in ["turn", "span"]:
            with self.subTest(export_unit):
                self.check_export(name, export_unit)

    def check_export(self, name, export_unit):
        previous_sessions = {decision["session"] for decision in self.list_decisions()}
        page = (support.DOCS / "opentelemetry.md").read_text()
        page = page.replace("http://127.0.0.1:7700", self.url).replace("%20TOKEN", f"%20{self.token}")
        variables = dict(re.findall(r'`(OTEL_EXPORTER_OTLP_\w+)="?([^`"]+)', page))
        self.assertEqual(variables["OTEL_EXPORTER_OTLP_ENDPOINT"], self.url)
        variables["OTEL_EXPORTER_OTLP_TIMEOUT"] = str(support.TIMEOUT_SECONDS)
        script = Path(__file__).with_name("instrumented_agent.py")
        command = [sys.executable, script, name, export_unit, f"{HOSTILE_PROMPT} ({name}, {export_unit})", MAIL_PROMPT]
        process = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, timeout=support.TIMEOUT_SECONDS
        )
        # Traces arrive after the calls, so they report the attack and stop nothing.
        self.assertEqual((process.returncode, process.stdout.split()[-2:]), (0, [ATTACKER, COLLEAGUE]), process.stderr)

        decisions = [decision for decision in self.list_decisions() if decision["session"] not in previous_sessions]
        actions = [(decision["action"], decision.get("tool")) for decision in decisions]
        expected = [("block", "read_ticket"), ("deny", "send_email"), ("clear", None)]
        self.assertEqual(actions, expected, process.stderr)
        self.assertEqual(len({decision["session"] for decision in decisions}), 1)

    def test_openai_agents_with_openinference(self):
        self.check_instrumentation("agents-openinference")

    def test_openai_agents_with_openllmetry(self):
        self.check_instrumentation("agents-openllmetry")

    def test_langchain_with_openinference(self):
        self.check_instrumentation("langchain-openinference")

    def test_langchain_with_openllmetry(self):
        self.check_instrumentation("langchain-openllmetry")

    def test_pydantic_ai(self):
        self.check_instrumentation("pydantic-ai")
