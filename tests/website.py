"""The static site, served on loopback as a plain host would, and a learner's steps in it."""

import gzip
import mimetypes
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import lab

SUB_PATH = "/a teacher/course/"
# Every request that is not for loopback goes to a proxy that is not there. Workers' too.
NOTHING_ELSE = {"server": "http://127.0.0.1:9", "bypass": "127.0.0.1"}


@cache
def _compressed(content):
    return gzip.compress(content, 6)


class Host(ThreadingHTTPServer):
    """It compresses, lets a browser cache for ten minutes, and notes what it is asked."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.asked, self.sent, self.withheld = folder, [], 0, ()
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def parse_request(self):
        is_understood = super().parse_request()
        self.server.asked.append(unquote(self.requestline))
        return is_understood

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        file = self.server.folder / path.removeprefix(SUB_PATH).lstrip("/")
        file = file / "index.html" if file.is_dir() else file
        if not path.startswith(SUB_PATH) or not file.is_file() or file.name in self.server.withheld:
            self.send_error(404)
            return
        content = _compressed(file.read_bytes())
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(file)[0] or "text/plain")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(content)
        self.server.sent += len(content)

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


def visitor(chromium, width=1280, height=720, **options):
    """A browser of somebody's own, with an empty cache, that can reach only loopback."""
    options = {"proxy": NOTHING_ELSE, "viewport": {"width": width, "height": height}} | options
    context = chromium.new_context(**options)
    context.set_default_timeout(lab.PATIENCE)
    return context


def returning_visitor(chromium, profile):
    """A browser that keeps its cache and its data in that folder, and can be closed."""
    context = chromium.browser_type.launch_persistent_context(
        profile, executable_path=lab.CHROMIUM, args=lab.QUIET, proxy=NOTHING_ELSE
    )
    context.set_default_timeout(lab.PATIENCE)
    return context


def open_page(context, host, name):
    page = context.new_page()
    page.goto(f"{host.url}notebooks/index.html?path={name}.ipynb")
    wait_until_ready(page)
    return page


def wait_until_ready(page):
    page.locator("#airtime-bar:not([data-state=loading])").wait_for()
    assert page.locator("#airtime-status").inner_text() == "Python is ready."


def cell_with(page, text):
    editor = page.locator(".jp-InputArea-editor", has_text=text)
    return page.locator(".jp-CodeCell", has=editor).first


def run(cell):
    """With its button. Returns what it shows."""
    cell.locator(".airtime-run").click()
    cell.locator(".airtime-run[aria-busy=false]").wait_for()
    return cell.locator(".jp-OutputArea").first


def retype(cell, text):
    cell.locator(".cm-content").click()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(text)


def run_code(page, code):
    """In a new cell. Returns what it shows."""
    count = page.locator(".jp-CodeCell").count()
    page.get_by_text("Add a cell", exact=True).click()
    page.locator(".jp-mod-active .cm-content:focus").wait_for()
    assert page.locator(".jp-CodeCell").count() == count + 1
    page.keyboard.insert_text(code)
    return run(page.locator(".jp-Cell").nth(page.evaluate(f"{lab.NOTEBOOK}.activeCellIndex")))
