import pytest
from playwright.sync_api import expect

from benchmarks.harness import chromium, fresh_server

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server():
    with fresh_server() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    """Opens a page in a new browser. None may log a traceback or ask anything of another host."""
    contexts, problems, logged = [], [], len(server.log.read_text())

    def open_page(path, at=server, visitor=None, script="", **options):
        context = browser.new_context(**{"viewport": {"width": 1400, "height": 1100}} | options)
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: problems.append(error.error))
        local = (at.url, "data:", "blob:")
        context.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        if visitor:  # who has been here before
            script += f"\nif (location.host) localStorage.mlpPlaygroundVisitor ??= '{visitor}'"
        context.add_init_script(script)
        contexts.append(context)
        page = context.new_page()
        page.goto(f"{at.url}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
    assert "Traceback" not in server.log.read_text()[logged:]
