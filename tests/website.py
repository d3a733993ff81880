"""The static site, served on loopback as a plain host would, and a learner's steps in it."""

import gzip
import mimetypes
import threading
import zlib
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import lab

from airtime.exercises.handin import HandIn

SUB_PATH = "/a teacher/course/"
# Every request that is not for loopback goes to a proxy that is not there. Workers' too.
NOTHING_ELSE = {"server": "http://127.0.0.1:9", "bypass": "127.0.0.1"}


@cache
def _compressed(content):
    return gzip.compress(content, 6)


class Host(ThreadingHTTPServer):
    """It compresses and lets a browser cache as GitHub Pages does, and notes what it is asked.

    A file whose name fits a pattern in `withheld` is not found. One that fits `cut_short` breaks
    off half way. One that fits `delayed` waits until `go_on` is set.
    """

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.asked, self.sent = folder, [], 0
        self.withheld = self.cut_short = self.delayed = ()
        self.go_on = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def parse_request(self):
        is_understood = super().parse_request()
        self.server.asked.append(unquote(self.requestline))
        return is_understood

    def do_GET(self):
        host, path = self.server, unquote(urlsplit(self.path).path)
        file = host.folder / path.removeprefix(SUB_PATH).lstrip("/")
        file = file / "index.html" if file.is_dir() else file
        if any(map(file.match, host.delayed)):
            host.go_on.wait()
        if path.startswith(SUB_PATH) and file.is_file() and not any(map(file.match, host.withheld)):
            self._send(200, file)
        elif path.startswith(SUB_PATH) and (host.folder / "404.html").is_file():
            self._send(404, host.folder / "404.html")
        else:
            self.send_error(404)

    def _send(self, status, file):
        content = _compressed(file.read_bytes())
        tag = f'"{zlib.crc32(content):x}"'
        is_known = status == 200 and self.headers["If-None-Match"] == tag
        self.send_response(304 if is_known else status)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("ETag", tag)
        if status == 200:
            self.send_header("Cache-Control", "max-age=600")
        if is_known:
            self.end_headers()
            return
        self.send_header("Content-Type", mimetypes.guess_type(file)[0] or "text/plain")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if any(map(file.match, self.server.cut_short)):
            content, self.close_connection = content[: len(content) // 2], True
        with suppress(ConnectionError):  # the browser may have left the page
            self.wfile.write(content)
            self.server.sent += len(content)

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.go_on.set()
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
    """In a new tab, with every cell live."""
    page = context.new_page()
    page.goto(f"{host.url}{quote(name)}.html")
    wait_until_ready(page)
    return page


def wait_until_ready(page):
    """Until Python has loaded, and no cell is waiting to run."""
    page.locator("main[data-live=true], #status[data-state=failed]").first.wait_for()
    assert page.locator("#status").get_attribute("data-state") != "failed"


def go_to(page, name):
    """By the page's own link, so with the same Python. The link may be in a closed menu."""
    page.locator(f'a[href="{quote(name)}.html"]').first.dispatch_event("click")
    page.locator(f'main[data-page="{name}"]').wait_for()
    wait_until_ready(page)


def cell(page, key):
    """The key of a file or a repair is its name. There is also "scratch"."""
    return page.locator(f'.cell[data-cell="{key}"]')


def cell_with(page, text):
    """The first cell whose code has this text."""
    return page.locator(".cell", has=page.locator(".source, .cm-content", has_text=text)).first


def text_of(cell):
    """What its editor holds."""
    cell.scroll_into_view_if_needed()
    cell.locator(".cm-line").first.wait_for()
    return "\n".join(cell.locator(".cm-line").all_text_contents())


def retype(cell, text):
    cell.locator(".cm-content").focus()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(text)


def run(cell):
    """With its Run or Check button. Returns what it shows."""
    cell.locator("button.run").click()
    wait_until_ready(cell.page)
    return cell.locator(".output")


def run_code(page, code):
    """In the scratch cell. Returns what it shows."""
    retype(cell(page, "scratch"), code)
    return run(cell(page, "scratch"))


def errors(page):
    """The text of each cell that ended in an error."""
    return page.locator(".cell[data-state=failed] .output").all_text_contents()


def download(page, path):
    """The learner's progress, from the page's own button."""
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download my progress").first.click()
    saving.value.save_as(path)
    return HandIn.loads(path.read_bytes())
