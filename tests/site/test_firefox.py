"""The site, and downloads from an installed kit, in a stock Firefox on Linux."""

import os
import shutil
import sys

import lab
import pytest
from helpers import dag

from airtime.exercises.handin import HandIn

PROGRAM = shutil.which("firefox") or shutil.which("firefox-esr")
if sys.platform != "linux" or not (PROGRAM or os.environ.get("CI")):
    pytest.skip("these tests need Linux, and Firefox on PATH", allow_module_level=True)

from firefox import Firefox, Keys  # noqa: E402  (its driver is installed only on Linux)

pytestmark = pytest.mark.slow
REPAIR = "//*[@data-cell='half_past_six']"
PROGRESS = "airtime.progress()"


@pytest.fixture
def firefox(tmp_path):
    assert PROGRAM, "CI must install Firefox"
    browser = Firefox(PROGRAM, tmp_path)
    yield browser
    browser.cleanup()


def in_jupyter(text):
    return (
        f"(//*[contains(@class, 'jp-CodeCell')][.//*[@role='textbox'][contains(., '{text}')]])[1]"
    )


def cell_with(text):
    return f"(//section[@data-cell][contains(., '{text}')])[1]"


def button(name):
    return f"//button[contains(., '{name}')]"


def open_page(firefox, host, name):
    firefox.navigate(f"{host.url}{name}.html")
    firefox.find("//main[@data-live='true']")


def answer(firefox, question):
    firefox.retype(f"{question}//input[@type='text']", "0")
    firefox.click(question + button("Check my prediction"))
    firefox.wait_for_text(question, "Not right. You said: 0.")


def download(firefox):
    """Firefox makes an empty file, and then moves the finished one into its place."""

    def saved():
        return {file for file in firefox.downloads.glob("*.json") if file.stat().st_size}

    before = saved()
    firefox.click(button("Download my progress"))
    (file,) = firefox.until(lambda: saved() - before, "a download")
    return HandIn.loads(file.read_bytes())


def test_a_lesson_can_be_taken_and_its_progress_outlives_the_browser(host, firefox):
    open_page(firefox, host, "00_start")
    slider = "(//*[@role='slider'][@aria-label='schedule'])[1]"
    picture = f"{slider}/ancestor::section[@data-cell]//*[@role='img']"
    before = firefox.find(picture).get_attribute("aria-label")
    firefox.find(slider).send_keys(Keys.END)
    firefox.until(lambda: firefox.find(picture).get_attribute("aria-label") != before, "a change")

    answer(firefox, cell_with('"late_switch"'))
    solved = dag('schedule="30 6 * * *", catchup=False')
    firefox.retype(f"{REPAIR}//*[@role='textbox']", f"%%repair half_past_six\n{solved}")
    firefox.click(f"{REPAIR}//button[contains(@class, 'run')]")
    firefox.wait_for_text(REPAIR, "Solved")
    hand_in = download(firefox)
    assert [(each.name, each.right) for each in hand_in.attempts] == [
        ("late_switch", False),
        ("half_past_six", True),
    ]
    assert hand_in.attempts[0].answer == "0"

    firefox.quit()
    firefox.start_session()
    open_page(firefox, host, "00_start")
    firefox.wait_for_text(REPAIR, "30 6 * * *")
    assert download(firefox) == hand_in


def test_a_pasted_dag_is_explained_and_not_kept(host, firefox, tmp_path):
    open_page(firefox, host, "your_dag")
    source = dag('schedule="0 9 * * *"', start='pendulum.datetime(2024, 1, 1, tz="Asia/Kolkata")')
    source = f"# ZQXJKVWB\n{source}"  # letters that compression leaves as they are
    firefox.retype("//textarea[contains(@placeholder, 'Paste a whole DAG file')]", source)
    firefox.click(button("Explain"))
    firefox.wait_for_text("//*[contains(@class, 'airtime-widget')]", "03:30")
    firefox.quit()
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"ZQXJKVWB" in file.read_bytes()] == []


def test_an_installed_kit_saves_one_file_for_each_click(firefox, tmp_path):
    with lab.server(tmp_path) as info:
        firefox.set_window_rect(width=1280, height=1000)
        firefox.navigate(f"{info['url']}lab/tree/00_start.ipynb?token={info['token']}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        firefox.until(lambda: firefox.evaluate(f"{kernel}?.status == 'idle'"), "the kernel")
        for text in ("import airtime", PROGRESS, '"late_switch"'):
            firefox.click(f"{in_jupyter(text)}//*[@role='textbox']")
            firefox.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => {})")
        assert download(firefox).attempts == []
        answer(firefox, in_jupyter('"late_switch"'))
        assert [each.answer for each in download(firefox).attempts] == ["0"]
        firefox.quit()
    assert len(list(firefox.downloads.iterdir())) == 2
