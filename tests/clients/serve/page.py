"""The page in headless Chromium."""

import json
import shutil
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright
from rig import COMMAND, FAILURE, REPORT, Proxy

MARKUP = "<img src=x onerror=document.title=1><b id=injected>bold</b>"
# The browser resolves no name, so it can call nothing but the proxy.
OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def savings(page: Page, proxy: Proxy) -> None:
    expect(page.locator("#no-calls")).to_be_visible()
    now = int(time.time())
    call = {"via": "run", "engines": {"rtk": 3, "lite": 1}, "provider": {"input": 400, "cacheRead": 9000, "output": 70}}
    calls = [
        call | {"at": now - day * 86_400, "before": 5000 + day % 5 * 2000, "after": 3000, "command": ["cargo test", MARKUP][day % 2]}
        for day in range(20)
    ]
    (proxy.home / "usage-v1").mkdir()
    (proxy.home / "usage-v1/current.jsonl").write_text("\n".join(map(json.dumps, calls)))
    page.select_option("#period", "all")
    expect(page.locator("#totals dd")).to_have_text(["120,000", "66.7%", "20", "8,000", "180,000", "1,400"])
    expect(page.locator("#chart .saved")).to_have_count(20)
    expect(page.locator("#groups")).to_contain_text(MARKUP)


def playground(page: Page, proxy: Proxy) -> None:
    page.fill("#input", REPORT.replace(FAILURE, f"{FAILURE} {MARKUP}"))
    page.fill("#command", COMMAND)
    page.select_option("#mode", "off")
    expect(page.locator("#outcome")).to_contain_text(", 0% saved")
    page.select_option("#mode", "auto")
    expect(page.locator("#diff .removed").first).to_contain_text("test_price_7")
    expect(page.locator("#diff td:last-child", has_text=f"{FAILURE} {MARKUP}")).to_have_count(1)
    expect(page.locator("#diff td:last-child", has_text="test_price_7")).to_have_count(0)


def filters(page: Page, proxy: Proxy) -> None:
    expect(page.locator("details:visible")).to_have_count(len(proxy.get("context/rtk/filters")["filters"]))
    page.fill("#search", "pytest")
    expect(page.locator("details:visible", has_not_text="test")).to_have_count(0)
    page.locator("summary:visible").first.click()
    expect(page.locator("pre:visible")).to_contain_text("description =")


def settings(page: Page, proxy: Proxy) -> None:
    page.fill("#profile-name", MARKUP)
    page.fill("#profile-engines", "rtk, cavman")
    page.click("#new-profile button")
    expect(page.locator("#error")).to_contain_text('did you mean "caveman"')
    page.fill("#profile-engines", "rtk, caveman:lite")
    page.click("#new-profile button")
    page.select_option("#profile", MARKUP)
    page.select_option("#default-mode", "safe")
    page.select_option("[name=terse-prose]", "lite")
    page.fill("#exclusions", "openai/o3*\n\ngemini-*")
    page.click("#preferences button")
    expect(page.locator("#saved")).to_have_text("Saved.")
    saved = proxy.get("settings/compression")
    assert (saved["defaultMode"], saved["activeComboId"], saved["exclusions"]) == ("safe", MARKUP, ["openai/o3*", "gemini-*"])
    assert saved["outputStyles"] == [{"id": "terse-prose", "level": "lite"}]
    page.reload()
    expect(page.locator("#profile")).to_have_value(MARKUP)
    expect(page.locator("#profiles")).to_contain_text("rtk, caveman:lite")


def check(proxy: Proxy, pictures: Path | None) -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Chromium is not on the PATH"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=OFFLINE).new_page()
        problems: list[str] = []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda message: None if "status of 400" in message.text else problems.append(message.text))
        page.on("request", lambda request: None if request.url.startswith(proxy.url) else problems.append(request.url))
        page.goto(f"{proxy.url}/?token={proxy.token}")
        for view in savings, playground, filters, settings:
            page.click(f"nav a[href='#{view.__name__}']")
            view(page, proxy)
            expect(page.locator("#injected, img, #error:visible")).to_have_count(0)
            for width, scheme in (375, "dark"), (1200, "light"):
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                assert page.locator("html").evaluate("root => root.scrollWidth") <= width, f"{view.__name__} overflows"
                if pictures:
                    page.screenshot(path=pictures / f"{view.__name__}-{scheme}.png", full_page=True)
            print(f"ok: the page's {view.__name__}")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#profiles button")
        expect(page.locator("#profile option")).to_have_text(["none"])
        assert not problems, problems
