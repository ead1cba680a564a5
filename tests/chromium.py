"""A real Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --no-proxy-server
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900 --lang=en-US"""
GAPS_MS = (0, 50, 120, 250, 380, 500)  # between the clicks of a double click


@contextmanager
def opened():
    chromium, chromedriver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver were not found on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    for flag in FLAGS.split() + (["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []):
        options.add_argument(flag)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as browser:
            yield browser


def until(driver, condition):
    return WebDriverWait(driver, 120, 0.1, [StaleElementReferenceException]).until(lambda _: condition())


@contextmanager
def phone(driver):
    size = {"width": 390, "height": 760, "deviceScaleFactor": 1, "mobile": True}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    try:
        yield
    finally:
        driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def click_twice(driver, element, gap_ms):
    """The page times the second click, which goes to whatever is at that point by then, however busy the machine."""
    script = """const [element, gap, done] = arguments;
        element.scrollIntoView({ block: "nearest" });
        const { x, y, width, height } = element.getBoundingClientRect();
        const click = () => document.elementFromPoint(x + width / 2, y + height / 2).click();
        click();
        setTimeout(() => done(click()), gap);"""
    driver.execute_async_script(script, element, gap_ms)
