"""A stock Firefox, driven by Mozilla's Marionette, since Playwright needs a build of its own."""

import lab
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

# Every request that is not for loopback goes to a proxy that is not there.
NOTHING_ELSE = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": 9,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": 9,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.dns.disabled": True,
}
STAYS_IN_VIEW = """const [element, answer] = arguments;
element.scrollIntoView({block: "center"});
const before = element.getBoundingClientRect().top;
setTimeout(() => answer(element.getBoundingClientRect().top == before), 200);"""


class Firefox(Marionette):
    """It keeps its profile, its log and its downloads in `home`. Places are XPaths."""

    def __init__(self, program, home):
        self.downloads = home / "downloads"
        self.downloads.mkdir()
        saving = {
            "browser.download.folderList": 2,
            "browser.download.dir": str(self.downloads),
            "browser.download.alwaysOpenPanel": False,  # the panel would take the keyboard
        }
        super().__init__(
            app="fxdesktop",
            bin=program,
            port=0,
            headless=True,
            workspace=str(home),
            gecko_log=str(home / "firefox.log"),
            prefs=NOTHING_ELSE | saving,
        )
        self.start_session()

    def until(self, condition, what):
        passing = (errors.NoSuchElementException, errors.StaleElementException)
        wait = Wait(self, timeout=lab.PATIENCE / 1000, ignored_exceptions=passing)
        return wait.until(lambda _: condition(), message=f"waiting for {what}")

    def find(self, place):
        return self.until(lambda: self.find_element(By.XPATH, place), place)

    def wait_for_text(self, place, text):
        self.find(f"{place}[contains(., '{text}')]")

    def evaluate(self, expression):
        return self.execute_script(f"return {expression}", sandbox=None)

    def click(self, place):
        """With the mouse, since element.click() can leave a cell's editor without the focus."""
        element = self.find(place)
        self.until(lambda: self.execute_async_script(STAYS_IN_VIEW, [element]), f"{place} to rest")
        mouse = self.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.click(element).perform()

    def retype(self, place, text):
        self.click(place)
        keys = self.actions.sequence("key", "keyboard")
        keys.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL)
        keys.send_keys(text.replace("\n", Keys.ENTER)).perform()
