"""Three of the clients again, as `run acp` starts them."""

from vendors.copilot import Copilot
from vendors.gemini import Gemini
from vendors.opencode import OpenCode


class GeminiAcp(Gemini):
    label = "gemini-acp"
    acp_command = ("gemini", "--acp")


class CopilotAcp(Copilot):
    label = "copilot-acp"
    acp_command = ("copilot", "--acp")


class OpenCodeAcp(OpenCode):
    label = "opencode-acp"
    acp_command = ("opencode", "acp")
