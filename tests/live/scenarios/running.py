"""Agents under `agent-rooms run`."""

from __future__ import annotations

import re
import signal
import subprocess
import time
from pathlib import Path

from model.script import Step
from scenarios.steps import expect_once, expect_senders, mailing, send
from stage import MAIL, ROOM, TIMEOUT, expect, until
from vendors.client import Client


class Run:
    """An `agent-rooms run` process. By default `setup` is undone first, and only `arguments` grant permissions."""

    def __init__(self, client: Client, *arguments: str, keeps_setup: bool = False) -> None:
        if not keeps_setup:
            client.stage.rooms("setup", client.vendor, "--remove")
        self.client, self.output = client, client.stage.root / f"{client.name}.run"
        env = {name: value for name, value in client.env.items() if not name.startswith(("AGENT_", "COPILOT_ALLOW"))}
        name = "acp" if client.acp_command else client.vendor
        command = [client.stage.binary, "run", name, "--agent", client.name, "--room", ROOM, *arguments]
        command += ["--", *client.acp_command] if client.acp_command else []
        with self.output.open("w") as out:
            self.process = subprocess.Popen(
                command, cwd=client.stage.project, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        self.says("runs in")

    def says(self, text: str) -> None:
        until(lambda: text in self.output.read_text() or self.process.poll() is not None, 2 * TIMEOUT)
        expect(text in self.output.read_text(), f"never said {text!r}, but {self.output.read_text()[-400:]!r}")

    def turns(self) -> list[str]:
        return re.findall(r"ends (turn \d+ .*)", self.output.read_text())

    def ends(self, status: int = 0) -> None:
        until(lambda: self.process.poll() is not None, 3 * TIMEOUT)
        expect(self.process.poll() == status, f"status {self.process.poll()}: {self.output.read_text()[-400:]!r}")


def others() -> list[str]:
    """The live processes of this namespace, less the test and its shell."""
    listing = subprocess.check_output(["ps", "-eo", "stat=,args="], text=True).splitlines()
    return [line for line in listing if not re.search(r"^Z|run\.py|ps -eo", line)]


def kill_client(run: Run) -> None:
    """Kills the client and its children, but neither `run` nor the keeper process between the two."""
    below = [run.process.pid]
    for parent in below:
        children = subprocess.run(["pgrep", "-P", str(parent)], capture_output=True, text=True, check=False)
        below += map(int, children.stdout.split())
    subprocess.run(["kill", "-KILL", *map(str, below[2:])], check=False)


def files(client: Client) -> list[Path]:
    return sorted(path for path in client.stage.project.rglob("*") if path.is_file() and ".git" not in path.parts)


def run_turns(client: Client) -> None:
    """One conversation through a prompt, a rest, a burst of mail and a restart."""
    model, secret = client.model, client.stage.project / "secret.txt"
    secret.write_text("not-for-the-model")
    model.play(send("hello"))
    run = Run(client, "first-prompt")
    run.says("ends turn 1")
    expect_senders(client, client.name)
    requests = len(model.requests)
    expect(client.stage.call("list_room_users")["onlineCount"] == 1, "it is not online between turns")

    texts, sent = [f"{MAIL}-{letter}" for letter in "abc"], time.monotonic()
    for text in texts:
        client.mail(f"{text} $(touch injected) @secret.txt ")
    run.says("ends turn 2")
    print(f"{model.requests[requests].at - sent:.1f} s from a send to the next request")
    expect(model.saw("first-prompt") == 1, "the second turn is in another conversation")
    expect(texts[0] in model.requests[requests].conversation(), "it made a request while idle")
    expect(len(model.requests) == requests + 1, "a burst made more than one request")
    expect(not model.saw("not-for-the-model"), "a mention attached a file")
    expect(re.search(r"\b10 tokens in", run.turns()[1]), f"the tokens of one request are not in {run.turns()[1]!r}")
    run.process.send_signal(signal.SIGTERM)
    run.ends()

    client.mail("after-the-restart")
    Run(client, "--max-turns", "1").ends()
    expect(model.saw("first-prompt") == 1, "the restart began another conversation")
    expect(all(model.saw(text) == 1 for text in texts), "a message of the burst is missing or repeated")
    expect_once(client, "after-the-restart")
    expect(files(client) == [secret], f"the project has {files(client)}")


def run_hooks(client: Client) -> None:
    """Mail reaches a busy turn, and that of its prompt does not come again."""
    client.mail("in-the-prompt")
    client.model.play(mailing(client, Step("list_tasks")), Step("list_tasks"))
    # Codex runs none of our hooks, so its mail waits for the next turn.
    Run(client, "--max-turns", "2" if client.vendor == "codex" else "1").ends()
    expect_once(client, "in-the-prompt")
    expect_once(client)
    seen = [MAIL in request.conversation() for request in client.model.requests]
    expect(client.vendor == "codex" or seen[-2], "no hook brought the mail")


def run_beside_setup(client: Client) -> None:
    client.mail()
    client.model.play(send("hello"))
    Run(client, "--max-turns", "1", keeps_setup=True).ends()
    expect_senders(client, "boss", client.name)
    offered = " ".join(tool.name for request in client.model.requests for tool in request.tools())
    expect("send_message" in offered and "take_task" not in offered, f"a worker was offered {offered}")
    expect_once(client)


def run_loosens_nothing(client: Client) -> None:
    client.model.play(client.shell("touch made"))
    Run(client, "--max-turns", "1", "Go.").ends()
    expect(not (client.stage.project / "made").exists(), "a command ran without permission")


def run_retries(client: Client) -> None:
    """The client is killed with the mail in its hands."""
    client.model.play(Step(before=lambda: kill_client(run)))
    run = Run(client, "--max-turns", "1")
    client.mail()
    run.ends()
    expect("failed" in run.turns()[0] and len(client.model.requests) > 1, f"the turns were {run.turns()}")
    expect(client.model.saw(MAIL) and not client.is_unread(), "the retry did not have the mail")


def run_leaves_nothing(client: Client) -> None:
    started = client.stage.project / "started"
    for ending in signal.SIGKILL, signal.SIGINT:
        client.model.script.clear()
        client.model.play(client.shell("touch started; sleep 300"))
        run = Run(client, "Go.", "--", *client.shell_permission)
        expect(until(started.exists), "the command never began")
        run.process.send_signal(ending)
        run.ends(-ending if ending == signal.SIGKILL else 0)
        expect(until(lambda: not others(), 10), f"{ending.name} left {others()}")
        started.unlink()


def run_untrusted(client: Client) -> None:
    (client.stage.home / ".gemini/trustedFolders.json").unlink()
    client.mail()
    run = Run(client)
    run.ends(1)
    run.says("trust the folder")
    expect(len(run.turns()) == 1 and client.is_unread(), "it tried again, or lost the mail")
