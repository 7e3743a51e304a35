"""Real agents under `omnicompress serve --`, each from an empty home with one credential, against the hooks' mock."""

import base64
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "agents"))

import project
from check import install, prefix_of
from clients import CLIENTS, opencode_offline
from mock_api import Call, Conversation, Json, serve
from sandbox import Sandbox

KEY = "dummy-credential"
PASSING, FAILING, READ = "python3 -m unittest -v passing", "python3 -m unittest -v failing", "cat saved"
AGENTS = {client.agent: client for client in reversed(CLIENTS)}
VERCEL = ("ai@7.1.30", "@ai-sdk/anthropic@4.0.135", "@ai-sdk/google@4.0.153", "@ai-sdk/openai@4.0.149")
# Where each agent keeps the settings that its user owns.
SETTINGS = (".claude/settings.json", ".codex/config.toml", ".codex/auth.json", ".gemini/settings.json")


@dataclass(frozen=True)
class Case:
    name: str
    words: list[str]
    # In a value, {url} stands for the mock's URL.
    variables: dict[str, str]
    # The path at which the conversation must arrive.
    path: str
    calls: list[Call]
    # The files in the home folder, given the mock's URL.
    files: Callable[[str], Mapping[str, Json | str]] = field(default=lambda url: {})


def shell_calls(agent: str) -> list[Call]:
    return [AGENTS[agent].shell(command) for command in (PASSING, FAILING, READ)]


def codex_scripts(form: str) -> list[Call]:
    runs = [f"tools.exec_command({json.dumps(call.arguments)})" for call in shell_calls("codex")]
    scripts = {
        "output": [f"text((await {run}).output)" for run in runs],
        "object": [f"text(await {run})" for run in runs],
        "settled": [f"for (const r of await Promise.allSettled([{', '.join(runs)}])) text(r)"],
    }
    return [Call("exec", script) for script in scripts[form]]


def chatgpt_login(url: str) -> dict[str, Json]:
    claims = {"https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"}}
    parts = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "none"}, claims)]
    tokens = {"id_token": ".".join([*parts, "x"]), "access_token": KEY, "refresh_token": "x", "account_id": "account"}
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {".codex/auth.json": {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": now}}


def claude_gateway(url: str) -> dict[str, Json]:
    return {".claude/settings.json": {"env": {"ANTHROPIC_BASE_URL": f"{url}/team"}}}


def codex_gateway(url: str) -> dict[str, str]:
    """Without the proxy's `-c`, Codex would call the mock directly, and the noise would stay."""
    return {".codex/config.toml": f'openai_base_url = "{url}/team/v1"\n'}


def gemini_key_file(url: str) -> dict[str, str]:
    return {".env": f"\ufeffGEMINI_API_KEY={KEY}\r\n"}


def cases() -> Iterator[Case]:
    """The arguments only let each agent run commands unattended, and choose its model."""
    gemini_path = "/v1beta/models/gemini-2.5-pro:streamGenerateContent"
    gemini = ["gemini", "--skip-trust", "--yolo", "-m", "gemini-2.5-pro", "-p", "go"]
    yield Case("Gemini CLI", gemini, {"GEMINI_API_KEY": KEY}, gemini_path, shell_calls("gemini"))
    gateway = {"GOOGLE_GEMINI_BASE_URL": "{url}/team"}
    yield Case("Gemini CLI, .env and gateway", gemini, gateway, f"/team{gemini_path}", shell_calls("gemini"), gemini_key_file)
    login = {"GOOGLE_GENAI_USE_GCA": "true", "GOOGLE_CLOUD_ACCESS_TOKEN": KEY}
    yield Case("Gemini CLI, Google login", gemini, login, "/v1internal:streamGenerateContent", shell_calls("gemini"))

    providers = [
        ("anthropic", "claude-sonnet-4-5", "ANTHROPIC_API_KEY", "/v1/messages"),
        ("openai", "gpt-4.1", "OPENAI_API_KEY", "/v1/responses"),
        ("google", "gemini-2.5-pro", "GOOGLE_GENERATIVE_AI_API_KEY", gemini_path),
    ]
    for provider, model, variable, path in providers:
        calls = shell_calls("opencode")
        # OpenCode starts slowly, and reaches OpenAI just as the SDK does.
        if provider != "openai":
            words = ["opencode", "run", "-m", f"{provider}/{model}", "go"]
            yield Case(f"OpenCode, {provider}", words, {variable: KEY}, path, calls)
        yield Case(f"Vercel AI SDK, {provider}", ["node", "vercel.mjs", provider], {variable: KEY}, path, calls)

    claude, calls = ["claude", "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash"], shell_calls("claude")
    yield Case("Claude Code", claude, {"ANTHROPIC_API_KEY": KEY}, "/v1/messages", calls)
    login = {"CLAUDE_CODE_OAUTH_TOKEN": KEY}
    yield Case("Claude Code, login and gateway", claude, login, "/team/v1/messages", calls, claude_gateway)

    codex = ["codex", "exec", "--sandbox", "danger-full-access", "go"]
    for form in "output", "object", "settled":
        yield Case(f"Codex, {form}", codex, {"OPENAI_API_KEY": KEY}, "/v1/responses", codex_scripts(form))
    tuned = ["codex", "-c", "analytics.enabled=false", "exec", "-c", "sandbox_mode=danger-full-access", "go"]
    yield Case("Codex, -c and gateway", tuned, {"OPENAI_API_KEY": KEY}, "/team/v1/responses", codex_scripts("output"), codex_gateway)
    # The mock cannot read zstd.
    plain = [*codex, "--disable", "enable_request_compression"]
    yield Case("Codex, ChatGPT login", plain, {}, "/v1/responses", codex_scripts("object"), chatgpt_login)


def expectations(case: Case, conversation: Conversation, printed: str) -> Iterator[tuple[str, bool]]:
    text = "\n".join(result.text for result in conversation.results)
    yield "every result arrives", len(conversation.results) == len(case.calls)
    yield f"the path is {case.path}", conversation.path == case.path
    yield "the credential arrives", KEY in conversation.headers
    yield "the noise is gone", "test_price_40" not in text
    yield "the facts stay", all(fact in text for fact in ("Ran 80 tests", "Ran 81 tests", project.FAILURE))
    yield "the file is exact", project.SAVED.strip() in text
    yield "nothing is said against the run", "no conversation came" not in printed
    if case.name in ("Codex, object", "Codex, settled"):
        yield "each status stays", "exit_code: 0, output:\n" in text and "exit_code: 1, output:\n" in text
        yield "the envelope is gone", "chunk_id" not in text


def settings_in(box: Sandbox) -> dict[str, str]:
    return {name: (box.home / name).read_text() for name in SETTINGS if (box.home / name).exists()}


def run(case: Case, binary: Path, installs: Path, scratch: Path) -> list[str]:
    started, box = time.monotonic(), Sandbox(scratch / "".join(filter(str.isalnum, case.name)), binary)
    project.create(box)
    if client := AGENTS.get(case.words[0]):
        (box.bin / client.agent).symlink_to(prefix_of(client.package, installs) / "node_modules/.bin" / client.agent)
    else:
        shutil.copy(Path(__file__).with_name("vercel.mjs"), box.project)
        (box.project / "node_modules").symlink_to(prefix_of(VERCEL[0], installs) / "node_modules")
    with serve(case.calls) as conversation:
        url = conversation.url
        upstreams = f'serve = {{ anthropicUpstream = "{url}", openaiUpstream = "{url}/v1", geminiUpstream = "{url}" }}'
        box.write(box.root / "omnicompress/config.toml", upstreams)
        for name, content in case.files(url).items():
            box.write(box.home / name, content)
        before = settings_in(box)
        # Whatever else a client tries to fetch ends at the mock, which refuses it.
        offline = {"HTTPS_PROXY": url} | opencode_offline(url)
        variables = {name: value.format(url=url) for name, value in case.variables.items()}
        try:
            printed = box.run(["omnicompress", "serve", "--", *case.words], variables | offline)
        except RuntimeError as error:
            return [f"{case.name}: {error}"]
    claims = [*expectations(case, conversation, printed), ("the settings are as they were", settings_in(box) == before)]
    if unmet := [claim for claim, holds in claims if not holds]:
        return [f"{case.name}: expected that {', '.join(unmet)}\n  {conversation.path} {conversation.results!r:.1500}\n{printed[-1500:]}"]
    print(f"ok: {case.name} ({time.monotonic() - started:.0f} s)", flush=True)
    return []


def check(binary: Path, installs: Path, scratch: Path) -> None:
    for agent in "claude", "codex", "gemini", "opencode":
        install(AGENTS[agent].package, installs)
    install(VERCEL[0], installs, *VERCEL[1:])
    with ThreadPoolExecutor(2) as pool:
        problems = [problem for found in pool.map(lambda case: run(case, binary, installs, scratch), cases()) for problem in found]
    if problems:
        sys.exit("\n".join(problems))
