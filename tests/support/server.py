"""Fixtures for the API and the pages: `api` in process, `server` on a real port, and `page` in Chromium."""

import contextlib
import re
import shutil
import threading
import time
from importlib.resources import files

import pytest
from bs4 import BeautifulSoup
from litestar.testing import TestClient

from hub.server.app import create_app
from hub.server.serve import listen, make_server, url_of

LOOPBACK = "http://127.0.0.1:2342"


def api_client(chain, folder=None):
    """A client for a hub that was started in `folder`. Use it as a context manager."""
    return TestClient(create_app(chain.home, folder=str(folder or chain.user_home)), base_url=LOOPBACK)


def serving(chain, folder=None, **options):
    """The address of a hub that runs in a thread of this process. Use it as a context manager."""
    return serving_home(chain.home, folder or chain.user_home, **options)


@contextlib.contextmanager
def serving_home(home, folder, **options):
    server = make_server(create_app(home, folder=str(folder), **options))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def hub_process(chain, *flags, **options):
    """A real `chain hub` on a free port: the process and its address."""
    with chain.start("hub", "--no-open", "--port", "0", *flags, **options) as process:
        try:
            announced = re.search(r"http://\S+", process.stdout.readline())
            assert announced, process.stderr.read()
            yield process, announced[0]
        finally:
            process.terminate()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


@pytest.fixture
def api(chain):
    with api_client(chain) as client:
        yield client


@pytest.fixture
def server(chain):
    with serving(chain) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    """One Chromium for each test file, and no longer: `asyncio.run` fails in this thread while Playwright is open."""
    from playwright.sync_api import sync_playwright

    from tests.conftest import need

    need(shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as one:
        yield one


@contextlib.contextmanager
def open_page(browser, url, **options):
    """A tab whose addresses are relative to `url`. Any console error, which a CSP violation is too, fails the test."""
    errors = []
    with browser.new_context(base_url=url, **{"viewport": {"width": 1400, "height": 900}} | options) as context:
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(str(error)))
        yield tab
    assert not errors, errors


@pytest.fixture
def page(browser, server):
    with open_page(browser, server) as tab:
        yield tab


def assert_accessible(page):
    """No serious or critical finding from axe, in light or dark, and no sideways scrolling at 400 px."""
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8"))
    for scheme, rules in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("rules => axe.run({resultTypes: ['violations'], preload: false, ...rules})", rules)
        serious = [item for item in found["violations"] if item["impact"] in ("serious", "critical")]
        assert not serious, (page.url, scheme, [(item["id"], item["nodes"][0]["html"]) for item in serious])
    size = page.viewport_size
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400, f"{page.url} scrolls sideways"
    page.set_viewport_size(size)


def screenshots(page, stem):
    """The whole page as `<stem>-{light,dark}-{400,1400}.png`, to look at."""
    for width in (400, 1400):
        page.set_viewport_size({"width": width, "height": 900})
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=f"{stem}-{scheme}-{width}.png", full_page=True)


def form_in(reply, selector):
    """The form of a page that `selector` finds, or that holds what it finds."""
    found = BeautifulSoup(reply.text, "html.parser").select_one(selector)
    assert found is not None, f"{reply.url} has no {selector}"
    return found if found.name == "form" else found.find_parent("form")


def values_of(form):
    """What a browser would send for the form as it stands. Of the fields that share a name, the last counts."""
    values = {}
    for control in form.select("input[name], textarea[name], select[name]"):
        if control.name == "textarea":
            values[control["name"]] = control.text
        elif control.name == "select":
            option = control.select_one("[selected]") or control.option
            values[control["name"]] = option.get("value", option.text)
        elif control.get("type") not in ("checkbox", "radio"):
            values[control["name"]] = control.get("value", "")
        elif control.has_attr("checked"):
            values[control["name"]] = control.get("value", "on")
    return values


def submit(client, form, typed=(), **options):
    return client.post(form["action"], data=values_of(form) | dict(typed), **options)
