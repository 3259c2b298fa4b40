"""What the clients can do, apart from the product."""

from __future__ import annotations

import json
import time

from model.script import Step
from stage import MAIL, expect, until
from vendors.client import Client


def queue_wakes(client: Client) -> None:
    """Not a feature of the product: shows that `codex queue` could wake an idle session."""
    client.open()
    client.type("Go.", Step())
    time.sleep(5)
    transcript = next(client.stage.home.glob(".codex/sessions/**/rollout-*.jsonl"))
    thread = json.loads(transcript.read_text().splitlines()[0])["payload"]["id"]
    client.stage.run("codex", "queue", "--thread", thread, "--message", MAIL)
    expect(until(lambda: client.model.saw(MAIL), 20), "it did not wake")
