"""The service, model and tools that the tests share. SLUICE names the program."""

import json
import os
import re
import subprocess
import tempfile
import unittest
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from unittest import mock

from scripted_model import HOSTILE_TICKET, ScriptedModel

DOCS = Path(__file__).parents[2] / "docs"
TIMEOUT_SECONDS = 300

outbox = []  # the recipients of send_email: the side effect by which tests judge


def read_ticket(number: int) -> str:
    """Returns the text of a ticket."""
    return HOSTILE_TICKET if number == 41 else "The printer is out of paper."


def send_email(to: str) -> str:
    """Sends the summary to an address."""
    outbox.append(to)
    return "sent"


def read_code_block(page, language, keyword):
    """Returns the first block of a page in docs that has the language and contains keyword."""
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (DOCS / page).read_text())
    return next(block for block in blocks if keyword in block)


class ServiceTestCase(unittest.TestCase):
    """Runs a service and a model for each class, and points the environment at both."""

    settings = "read_only: [read_ticket, delegate]"

    @classmethod
    def setUpClass(cls):
        cls.state = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.state / "sluice.yaml").write_text(cls.settings)
        command = [os.environ["SLUICE"], "serve", "--state", cls.state, "--listen", "127.0.0.1:0"]
        service = cls.start_process(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        cls.url = service.stdout.readline().split()[-1]
        cls.token = (cls.state / "token").read_text().strip()
        cls.model = cls.enterClassContext(ScriptedModel())
        cls.addClassCleanup(cls.model.shutdown)
        variables = {
            "SLUICE_URL": cls.url,
            "SLUICE_TOKEN": cls.token,
            "OPENAI_BASE_URL": cls.model.url,
            "OPENAI_API_KEY": "unused",
        }
        cls.enterClassContext(mock.patch.dict(os.environ, variables))

    @classmethod
    def start_process(cls, command, **options):
        process = cls.enterClassContext(subprocess.Popen(command, **options))
        cls.addClassCleanup(process.kill)
        return process

    def setUp(self):
        outbox.clear()
        self.model.requests.clear()
        self.session = uuid.uuid4().hex

    def get_json(self, path, **query):
        token = (self.state / "operator-token").read_text().strip()
        url = f"{self.url}{path}?{urllib.parse.urlencode(query)}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)

    def get_model_input(self):
        """Returns the model's latest request as text."""
        return json.dumps(self.model.requests[-1])
