"""Headless Chromium on a folder that is served on loopback."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser")
# Playwright already turns off Chromium's background traffic. This keeps pages on loopback too.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def find_chromium():
    if path := next(filter(None, map(shutil.which, _NAMES)), None):
        return path
    reason = "Chromium is not on PATH: install it (`apt-get install chromium`) to test dbt docs."
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def browse(chromium, folder):
    """Gives a browser context whose relative addresses are files of `folder`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
            yield browser.new_context(
                base_url=f"http://127.0.0.1:{server.server_port}",
                viewport={"width": 1440, "height": 900},
            )
    finally:
        server.shutdown()
        server.server_close()
