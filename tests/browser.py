"""Selenium drives Chromium and Firefox here, so that one test body serves both browsers."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BROWSERS = ["chromium", "firefox"]
PHONE, LAPTOP = 390, 1200  # These are widths in pixels.
HEIGHT = 700

# Neither browser can look up a host name, so neither connects to its maker in the background.
_CHROMIUM_ARGUMENTS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,  # This switches DNS over HTTPS off.
    "browser.download.folderList": 2,  # Downloads go to browser.download.dir.
    "browser.download.alwaysOpenPanel": False,
    "layout.css.prefers-color-scheme.content-override": 1,  # Pages get the light theme.
}
# This is added to the copy of a page. It forbids every other file, and records what goes wrong.
_WATCHER = """<head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'unsafe-inline' data: blob:">
<script>
  const problems = (window.problems = []);
  addEventListener("securitypolicyviolation", (event) => problems.push("asked for another file"));
  addEventListener("error", (event) => problems.push(event.message ?? "could not load"), true);
  addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
  for (const level of ["log", "warn", "error"]) console[level] = (text) => problems.push(text);
</script>"""
_SWAP_MEDIA = """
const [first, second] = arguments;
for (const { media } of document.styleSheets[0].cssRules) {
  if (!media) continue;
  const parts = media.mediaText.split(first).map((part) => part.replaceAll(second, first));
  media.mediaText = parts.join(second);
}"""


def _program(*names):
    """Return the path of the first of these programs that is installed, or skip the test."""
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"no {names[0]} on PATH")


def _start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium", "chromium-browser", "chrome")
    options.enable_bidi = True
    for argument in _CHROMIUM_ARGUMENTS:
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without this.
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox", "firefox-esr")
    options.enable_bidi = True
    options.add_argument("--headless")
    options.preferences.update(_FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)})
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Browser:
    """A running browser shows one page at a time. A selector is CSS, or XPath after “./”."""

    def __init__(self, name, folder):
        self.folder, self.downloads = folder, folder / "downloads"
        self.downloads.mkdir()
        self.driver = {"chromium": _start_chromium, "firefox": _start_firefox}[name](self.downloads)

    @contextmanager
    def opened_alone(self, report):
        """Open a copy of a page without its folder. It may ask for no file, and raise no error."""
        copy = self.folder / "alone.html"
        copy.write_text(Path(report).read_text("utf-8").replace("<head>", _WATCHER, 1), "utf-8")
        self.driver.get("about:blank")
        self.resize(LAPTOP)
        self.driver.get(copy.as_uri())
        self.settle()
        yield self
        problems = self.run("return problems")
        assert not problems, problems

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        """Wait for a few frames, after which the page has reacted to a resize or a scroll."""
        self.run(
            "return (async () => {"
            "  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);"
            "})()"
        )

    def resize(self, width):
        """Set the width of the viewport, which may be narrower than a window can be."""
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": HEIGHT}
        )
        self.settle()

    def swap_media(self, first, second):
        """Exchange two words in the page's media queries, such as “screen” and “print”.

        Firefox has no command that emulates another medium.
        """
        self.run(_SWAP_MEDIA, first, second)
        self.settle()

    def all(self, selector, within=None):
        kind = By.XPATH if selector.startswith("./") else By.CSS_SELECTOR
        return (within or self.driver).find_elements(kind, selector)

    def one(self, selector, within=None):
        (element,) = self.all(selector, within)
        return element

    def visible(self, selector, within=None):
        """Return the elements that a CSS selector matches, and that are shown."""
        script = "return arguments[0].filter((element) => element.checkVisibility())"
        return self.run(script, self.all(selector, within))

    def texts(self, selector, within=None):
        """Return the text of each element that a CSS selector matches, and that is shown."""
        script = "return arguments[0].map((element) => element.innerText)"
        return self.run(script, self.visible(selector, within))

    def box(self, element):
        """Return the left, right, top and width of an element, relative to the viewport."""
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def click(self, element):
        """Click on an element, after bringing it out from under the pinned table of contents."""
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        element.click()
        self.settle()

    def download(self, link):
        """Click on a link, and return the name and the content of the file that is saved."""

        def finished_file(_):
            files = list(self.downloads.iterdir())
            is_finished = len(files) == 1 and files[0].suffix == ".csv" and files[0].stat().st_size
            return is_finished and files[0]

        self.click(link)
        file = WebDriverWait(self.driver, timeout=60, poll_frequency=0.05).until(finished_file)
        content = file.read_bytes()
        file.unlink()
        return file.name, content
