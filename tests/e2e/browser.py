"""Debian's Chromium as a phone or a desktop. Controls are found by the names that a person sees or hears."""

import tempfile

from selenium import webdriver
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

from e2e.harness import wait_for

PHONE, DESKTOP = (390, 780), (1280, 800)
PATIENCE = 30

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # It cannot be had as root or in a container.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--lang=en-US",
]

# An exact name wins over one that only starts so. Behind an open sheet, nothing counts.
FIND = """
const root = [...document.querySelectorAll("dialog[open]")].pop() ?? document;
const nameOf = (element) => element.ariaLabel ?? (element.labels?.[0] ?? element).innerText.trim();
const controls = [...root.querySelectorAll("a, button, input, textarea, summary, [role=button]")]
  .filter((element) => element.checkVisibility() && !element.disabled && !element.closest("[aria-busy]"));
const found = controls.find((element) => nameOf(element) === arguments[0])
  ?? controls.find((element) => nameOf(element).startsWith(arguments[0] + "\\n"));
found?.scrollIntoView({block: "nearest"});
return found;
"""

CONTROL_ROLES = {"button", "link", "textbox", "searchbox", "spinbutton", "checkbox", "radio", "switch", "dialog", "progressbar", "Date", "InputTime"}


class Browser:
    def __init__(self):
        self.downloads = tempfile.TemporaryDirectory(prefix="swelter-downloads-")
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        for flag in FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.add_experimental_option("prefs", {"download.default_directory": self.downloads.name, "credentials_enable_service": False})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.is_phone = False

    def close(self):
        self.driver.quit()
        self.downloads.cleanup()

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def become(self, size, scheme="light", scale=1):
        self.is_phone = size != DESKTOP
        self.devtools("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=scale, mobile=self.is_phone)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=self.is_phone)
        features = {"prefers-color-scheme": scheme, "prefers-reduced-motion": "reduce"}
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": name, "value": value} for name, value in features.items()])

    def open(self, address, cookie=None):
        if cookie:
            name, _, value = cookie.partition("=")
            self.devtools("Network.setCookie", name=name, value=value, url=address.partition("#")[0])
        self.driver.get(address)

    def leave(self):
        self.driver.get("about:blank")
        self.devtools("Network.clearBrowserCookies")

    def wait(self, condition, what):
        try:
            return wait_for(condition, what, PATIENCE)
        except AssertionError as error:
            raise AssertionError(f"{error}; the page says:\n{self.text()}\n{self.errors()}") from None

    def text(self):
        return self.script("return document.body.innerText")

    def see(self, text):
        self.wait(lambda: text in self.text(), repr(text))

    def until(self, expression):
        return self.wait(lambda: self.script(f"return {expression}"), expression)

    def element(self, selector):
        return self.until(f"document.querySelector({selector!r})")

    def control(self, name):
        return self.wait(lambda: self.script(FIND, name), f"the control {name!r}")

    def retry(self, action, what):
        """The page may redraw an element between finding and using it."""

        def attempt():
            try:
                action()
            except (StaleElementReferenceException, ElementClickInterceptedException, ElementNotInteractableException):
                return False
            return True

        self.wait(attempt, what)

    def press(self, *names):
        for name in names:
            self.retry(lambda name=name: self.control(name).click(), f"{name!r} to take a click")

    def type(self, name, text):
        self.retry(lambda: self.control(name).send_keys(Keys.CONTROL, "a", Keys.NULL, text), f"{name!r} to take text")

    def keys(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def save(self, name="Save"):
        """Presses a sheet's last button, and waits for the sheet to go."""
        self.press(name)
        self.until("!document.querySelector('dialog')")

    def choose_files(self, *paths):
        self.retry(lambda: self.element("input[type=file]").send_keys("\n".join(map(str, paths))), "the file chooser")

    def point(self, element, x=0.5, y=0.5):
        box = self.script("return arguments[0].getBoundingClientRect()", element)
        return box["x"] + box["width"] * x, box["y"] + box["height"] * y

    def drag(self, start, end, until=None):
        """With a finger on a phone, and otherwise the mouse. It is held at the end until the expression is true."""

        def send(phase, x, y):
            if self.is_phone:
                self.devtools("Input.dispatchTouchEvent", type=("touchStart", "touchMove", "touchEnd")[phase], touchPoints=[{"x": x, "y": y}] * (phase < 2))
            else:
                kind = ("mousePressed", "mouseMoved", "mouseReleased")[phase]
                self.devtools("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=int(phase < 2), clickCount=1)

        send(0, *start)
        for step in (0.3, 0.7, 1):
            send(1, *(first + (last - first) * step for first, last in zip(start, end, strict=True)))
        if until:
            self.until(until)
        send(2, *end)

    def errors(self):
        """What has reached the console since the last call, violations of the security policy included."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]

    def faults(self):
        """Controls with no name, targets too small for a thumb, and a page that is wider than its window."""
        nodes = self.devtools("Accessibility.getFullAXTree")["nodes"]
        found = [
            f"a {node['role']['value']} has no name"
            for node in nodes
            if not node["ignored"] and node["role"]["value"] in CONTROL_ROLES and not node["name"]["value"].strip()
        ]
        if self.is_phone:
            found += self.script("""
                return [...document.querySelectorAll("a, button, input, textarea")]
                  .filter((element) => element.checkVisibility())
                  .map((element) => element.closest("label") ?? element)
                  .filter((element) => element.offsetHeight < 44 || element.offsetWidth < 32)
                  .map((element) => `too small: ${element.outerHTML}`)""")
        if self.script("return [document.documentElement, ...document.querySelectorAll('dialog')].some((box) => box.scrollWidth > box.clientWidth)"):
            found.append("it scrolls sideways")
        return found
