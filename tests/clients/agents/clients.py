"""How to start each real client against the mock, with the same permission rules.

`python3` and `omnicompress` are allowed, `deploy` is denied, and `publish` needs an approval that nobody gives.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from mock_api import Call, Json
from sandbox import Sandbox

Launch = tuple[list[str], dict[str, str]]


def mcp_server(box: Sandbox) -> Json:
    return {"command": sys.executable, "args": [str(Path(__file__).with_name("server.py")), str(box.root / "records")]}


def opencode_offline(url: str) -> dict[str, str]:
    switches = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
    return {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches} | {"npm_config_offline": "true", "npm_config_registry": url}


@dataclass(frozen=True)
class Client:
    agent: str
    package: str
    init_options: tuple[str, ...] = ()
    # The cases that the hook cannot shrink, and must leave as they are.
    uncovered: tuple[str, ...] = ()
    # What the model reads of exit status 1.
    failure_mark: str = ""
    instructs: bool = False
    # The commands to run, where another client already covers the rest.
    only_commands: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return type(self).__name__

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "A step"})

    def other_calls(self) -> dict[str, Call]:
        return {}

    def launch(self, box: Sandbox, url: str) -> Launch:
        raise NotImplementedError


class Claude(Client):
    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def other_calls(self) -> dict[str, Call]:
        return {
            "search": Call("Grep", {"pattern": "needle", "output_mode": "content"}),
            "listing": Call("Glob", {"pattern": "**/*.txt"}),
            "mcp": Call("mcp__shop__records", {}),
        }

    def launch(self, box: Sandbox, url: str) -> Launch:
        rules = {"allow": ["Bash(python3:*)", "Bash(omnicompress:*)", "Bash(deploy:*)", "mcp__shop"], "deny": ["Bash(deploy:*)"]}
        box.write(box.root / "settings.json", {"permissions": rules})
        box.write(box.root / "mcp.json", {"mcpServers": {"shop": mcp_server(box)}})
        words = ["-p", "go", "--permission-mode", "default", "--tools", "Bash,Grep,Glob"]
        return [*words, "--settings", str(box.root / "settings.json"), "--mcp-config", str(box.root / "mcp.json")], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }


class Codex(Client):
    model = "gpt-5.5"

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def other_calls(self) -> dict[str, Call]:
        return {"mcp": Call("records", {}, "mcp__shop")}

    def launch(self, box: Sandbox, url: str) -> Launch:
        server = mcp_server(box)
        box.write(
            box.home / ".codex/config.toml",
            f"""
            model = "{self.model}"
            model_provider = "mock"
            # Not every machine can start Codex's sandbox, and the rules hold without it.
            sandbox_mode = "danger-full-access"
            approval_policy = "on-request"
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{ plugins = false, apps = false }}
            model_providers.mock = {{ name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY" }}
            projects.{json.dumps(str(box.project))}.trust_level = "trusted"
            [mcp_servers.shop]
            command = {json.dumps(server["command"])}
            args = {json.dumps(server["args"])}
            required = true
            default_tools_approval_mode = "approve"
            """,
        )
        rules = 'prefix_rule(pattern=["deploy"], decision="forbidden")\nprefix_rule(pattern=["publish"], decision="prompt")\n'
        box.write(box.home / ".codex/rules/default.rules", rules)
        # The flag stands for the user's review of our hook, and has no bearing on commands.
        return ["exec", "--dangerously-bypass-hook-trust", "go"], {"MOCK_KEY": "dummy"}


class CodexCodeMode(Codex):
    model = "gpt-6.3-astra"

    def shell(self, command: str) -> Call:
        return Call("exec", f"text((await tools.exec_command({json.dumps(super().shell(command).arguments)})).output)")

    def other_calls(self) -> dict[str, Call]:
        return {}


class Gemini(Client):
    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def launch(self, box: Sandbox, url: str) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
        }
        box.write(box.home / ".gemini/settings.json", settings)
        rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {}\ndecision = "{}"\npriority = {}\n'
        rules = rule.format(["python3", "omnicompress", "deploy"], "allow", 100) + rule.format(["deploy"], "deny", 200)
        box.write(box.home / ".gemini/policies/rules.toml", rules)
        return ["-m", "gemini-2.5-pro", "-p", "go"], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }


class OpenCode(Client):
    def other_calls(self) -> dict[str, Call]:
        return {"listing": Call("glob", {"pattern": "**/*.txt"}), "mcp": Call("shop_records", {})}

    def launch(self, box: Sandbox, url: str) -> Launch:
        server, options = mcp_server(box), {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "model": "mock/mock",
            "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}},
            "mcp": {"shop": {"type": "local", "command": [server["command"], *server["args"]]}},
            "permission": {"bash": {"*": "ask", "python3 *": "allow", "omnicompress *": "allow", "deploy*": "deny"}},
            "experimental": {"continue_loop_on_deny": True},
        }
        box.write(box.home / ".config/opencode/opencode.json", settings)
        return ["run", "go"], opencode_offline(url)


class OpenCodeCodeMode(OpenCode):
    def other_calls(self) -> dict[str, Call]:
        return {"script": Call("execute", {"code": "return JSON.parse(await tools.shop.records({})).records.at(-1).product"})}

    def launch(self, box: Sandbox, url: str) -> Launch:
        words, environment = super().launch(box, url)
        return words, environment | {"OPENCODE_EXPERIMENTAL_CODE_MODE": "true"}


class Copilot(Client):
    def other_calls(self) -> dict[str, Call]:
        return {
            "search": Call("grep", {"pattern": "needle", "output_mode": "content", "-n": True}),
            "listing": Call("glob", {"pattern": "**/*.txt"}),
            "mcp": Call("shop-records", {}),
        }

    def launch(self, box: Sandbox, url: str) -> Launch:
        box.write(box.home / ".copilot/mcp-config.json", {"mcpServers": {"shop": {**mcp_server(box), "tools": ["*"]}}})
        box.write(box.home / ".copilot/config.json", {"trustedFolders": [str(box.project)]})
        allowed = [f"--allow-tool={tool}" for tool in ("shell(python3)", "shell(omnicompress)", "shell(deploy)", "shop")]
        return ["-p", "go", "--no-auto-update", *allowed, "--deny-tool=shell(deploy)"], {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
        }


CODEX = "@openai/codex@0.177.4"
OPENCODE = "opencode-ai@1.19.5"
COMMANDS = ("passing", "failing", "long passing", "long failing")
CLIENTS = [
    Claude("claude", "@anthropic-ai/claude-code@2.1.358", failure_mark="Exit code 1"),
    Codex("codex", CODEX, failure_mark="Process exited with code 1", instructs=True),
    CodexCodeMode("codex", CODEX, ("--global",), uncovered=COMMANDS, instructs=True),
    Gemini("gemini", "@google/gemini-cli@0.72.0", (), ("passing", "long passing"), "Exit Code: 1", instructs=True),
    OpenCode("opencode", OPENCODE),
    OpenCodeCodeMode("opencode", OPENCODE, only_commands=("passing",)),
    # Copilot CLI shortens a passing run of unittest by itself.
    Copilot("copilot", "@github/copilot@1.0.102", uncovered=("passing",), failure_mark="exit code 1>"),
]
