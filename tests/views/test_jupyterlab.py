"""review() and show() in a real JupyterLab, with its dark theme."""

import json
import os
import secrets
import socket
import subprocess
import sys

import nbformat
import pytest
from chromium import GAPS_MS, click_twice, until
from demur_server import free_port

from demur import Memory

SETTINGS = {
    "apputils-extension/themes": {"theme": "JupyterLab Dark"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
CELL = """import demur
memory = demur.Memory("store", user="ada", linker=False)
display(memory.review(), memory.show())"""


@pytest.fixture(scope="module")
def lab(driver, tmp_path_factory):
    """The folder of a notebook that has been run, on a store with a conflict more than there are gaps."""
    folder, port, token = tmp_path_factory.mktemp("lab"), free_port(), secrets.token_hex()
    with Memory(folder / "store", user="ada", linker=False) as memory:
        for number in range(len(GAPS_MS) + 1):
            for year in (1990, 1991):
                memory.remember(f"Clerk {number}", "born_on", year)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, folder / "review.ipynb")
    for name, setting in SETTINGS.items():
        (file := folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings").parent.mkdir(0o700, True, True)
        file.write_text(json.dumps(setting))
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
    variables = {name: str(folder / name) for name in homes} | {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings")}
    options = f"""--no-browser --allow-root --ip=127.0.0.1 --port={port} --expose-app-in-browser
        --IdentityProvider.token={token} --LabApp.extension_manager=readonly --LabApp.news_url=None
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables) as server:
        try:
            until(driver, lambda: is_listening(port))
            run_notebook(driver, f"http://127.0.0.1:{port}/doc/tree/review.ipynb?token={token}")
            yield folder
        finally:
            driver.get("about:blank")
            server.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run_notebook(driver, url):
    driver.get(url)
    ready = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    until(driver, lambda: driver.execute_script(ready))
    driver.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')")


def button(driver, label):
    path = f"//button[contains(., '{label}') and not(@disabled)]"
    return until(driver, lambda: driver.find_elements("xpath", path))[0]


def shown(driver):
    return driver.find_element("css selector", ".jp-OutputArea").text


def test_a_double_click_decides_one_conflict_and_a_half_typed_date_none(driver, lab):
    button(driver, "Keep both")
    for done, gap in enumerate(GAPS_MS):
        click_twice(driver, button(driver, "Keep both"), gap)
        until(driver, lambda: f"Clerk {done + 1} was born" in shown(driver))  # noqa: B023
        button(driver, "Keep both")
        assert f"1 of {len(GAPS_MS) - done} conflict" in shown(driver) and "refused" not in shown(driver)
    driver.find_element("css selector", ".widget-checkbox input").click()
    until(driver, lambda: driver.find_elements("css selector", "input[type=date]:enabled"))[0].send_keys("0601")
    button(driver, "1991").click()
    until(driver, lambda: "not complete" in shown(driver))
    with Memory(lab / "store", user="ada", read_only=True) as memory:
        assert len(memory.conflicts()) == 1


def test_the_explorer_follows_the_dark_theme(driver, lab):
    frame = until(driver, lambda: driver.find_elements("css selector", "iframe[title='demur explorer']"))[0]
    is_dark = "return matchMedia('(prefers-color-scheme: dark)').matches"
    assert not driver.execute_script(is_dark)
    driver.switch_to.frame(frame)
    try:
        until(driver, lambda: driver.execute_script(is_dark))
    finally:
        driver.switch_to.default_content()
