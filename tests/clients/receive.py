"""Prints the mail of three waits, the first of which fails to handle it."""

import contextlib
import os

from agent_rooms import MessagingAPI

api = MessagingAPI(os.environ["AGENT_COMM_DATA_DIR"])
for fails in [True, False, False]:
    with contextlib.suppress(InterruptedError), api.receive("b", "r", timeout=0) as mail:
        for message in mail.messages:
            print(message.message)
        if fails:
            raise InterruptedError
