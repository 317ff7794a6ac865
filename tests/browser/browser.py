"""Headless Chromium, and berth's page as a user meets it."""

import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from harness import wait_until

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    # No name resolves, so the page is tested as it runs with no network.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1400,1100",
)


def _program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise FileNotFoundError(f"{name} is not on PATH: run scripts/dependencies browser")
    return path


class Page:
    def __init__(self, profile: Path) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = _program("chromium")
        for flag in (*FLAGS, f"--user-data-dir={profile}"):
            options.add_argument(flag)
        if os.geteuid() == 0:
            # Chromium refuses to start as root with its sandbox on.
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(_program("chromedriver")), options=options)

    def open(self, url: str) -> None:
        """Only a change of the fragment leaves the page loaded, as it does for a user."""
        self.driver.get(url)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        """What each visible match says, with single spaces between its words."""
        found = self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((each) => each.checkVisibility()).map((each) => each.innerText)",
            selector,
        )
        return [" ".join(text.split()) for text in found]

    def wait_text(self, selector: str, words: str = "") -> str:
        """Returns the text of the first match that has those words."""

        def probe() -> str:
            return next((text for text in self.texts(selector) if text and words in text), "")

        try:
            return wait_until(probe, f"{selector} to say {words!r}", timeout=30)
        except TimeoutError as error:
            raise TimeoutError(f"{error}; it says {self.texts(selector)}") from None

    def wait_texts(self, selector: str, expected: list[str]) -> None:
        """Waits until the matches say just these, in any order."""
        try:
            wait_until(lambda: sorted(self.texts(selector)) == sorted(expected), selector, 30)
        except TimeoutError:
            raise TimeoutError(f"{selector} says {self.texts(selector)}, not {expected}") from None

    def click(self, selector: str) -> None:
        wait_until(lambda: self.texts(selector), f"{selector} to appear", timeout=30)
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def click_at(self, selector: str, x: int, y: int) -> None:
        """Clicks that far from the element's top left corner."""
        found = self.driver.find_element(By.CSS_SELECTOR, selector)
        from_centre = x - found.size["width"] // 2, y - found.size["height"] // 2
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(found, *from_centre).click().perform()

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def has_focus(self, selector: str) -> bool:
        return bool(self.run("return document.activeElement.matches(arguments[0])", selector))

    def prefer(self, scheme: str) -> None:
        """Sets the system's colour scheme."""
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def complaints(self) -> list[str]:
        """Exceptions and breaches of the content security policy, since the last call."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["source"] != "network"]
