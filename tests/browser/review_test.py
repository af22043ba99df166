"""Works the review page in Chromium: review_test.py LABELMESH [FOLDER FOR SCREENSHOTS]."""

import csv
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = Path(sys.argv[1]).resolve()
SHOTS = Path(sys.argv[2]) if len(sys.argv) > 2 else None
MARKUP = '<img src=x onerror="document.title=1"><b>&amp;'
CLASSES = ["</button><script>document.title=1</script>", "well"]


class ReviewPage(unittest.TestCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"):
            options.add_argument(f"--{flag}")
        for flag in ("disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1280,800"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [PROGRAM, *arguments], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def call(self, *arguments: str) -> None:
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def open_page(self) -> subprocess.Popen[str]:
        page = self.start("review", "cluster.toml", "north")
        assert page.stdout
        self.address = page.stdout.readline().split()[1]
        self.browser.get(self.address)
        self.wait_until(lambda: self.text("#answers"))
        return page

    def text(self, selector: str) -> str:
        return self.browser.execute_script("return document.querySelector(arguments[0])?.textContent ?? ''", selector)

    def wait_until(self, holds: Callable[[], object]) -> None:
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: holds())

    def press(self, keys: str) -> None:
        """Types, and waits for the next question."""
        ticket = "return document.getElementById('ticket').dataset.ticket"
        before = self.browser.execute_script(ticket)
        webdriver.ActionChains(self.browser, duration=0).send_keys(keys).perform()
        self.wait_until(lambda: self.browser.execute_script(ticket) != before)

    def look(self, name: str) -> None:
        """At a laptop's width and at a phone's, where nothing may stick out."""
        for width, height in ((1280, 800), (390, 844)):
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), width)
            if SHOTS:
                self.browser.save_screenshot(str(SHOTS / f"{name}-{width}.png"))
        self.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def write_tables(self) -> dict[str, str]:
        """Two sites whose cells, ids, column names and classes hold markup. Returns each row's class."""
        random, truth = np.random.default_rng(1), {}
        for site in ("north", "south"):
            with (self.folder / f"{site}.csv").open("w", newline="") as file:
                table = csv.writer(file)
                table.writerow(["id", "age", "<i>glucose</i>", "notes", "label"])
                for row in range(200):
                    name, kind = f"<u>{site}{row}", CLASSES[row % 2]
                    truth[name] = kind
                    age, glucose = random.normal((50 + 12 * (row % 2), 140 - 30 * (row % 2)), (10, 15)).round(1)
                    table.writerow([name, age, glucose, MARKUP, kind if row < 8 else ""])
        self.call("init", "north.csv", "south.csv")
        return truth

    def given(self) -> dict[str, str]:
        with (self.folder / "out/north/labels.csv").open(newline="") as file:
            return {row["id"]: row["label"] for row in csv.DictReader(file) if row["source"] == "given"}

    def test_answers_by_keyboard_outlast_a_kill_and_markup_stays_text(self) -> None:
        truth = self.write_tables()
        source = (self.folder / "north.csv").read_bytes()
        self.call("run", "cluster.toml")
        expected = self.given()
        page = self.open_page()
        self.assertEqual(self.text("#cells tbody tr:last-child td"), MARKUP)
        self.assertEqual(self.text("#cells tbody tr:nth-child(2) th"), "<i>glucose</i>")
        self.assertEqual(self.text("#classes bdi"), CLASSES[0])

        answered = []
        for _ in range(20):
            row = self.text("#row")
            answered.append(row)
            self.press(Keys.ENTER if self.text("#suggested") == truth[row] else str(1 + CLASSES.index(truth[row])))
        self.assertEqual((len(set(answered)), self.text("#answers")), (20, "20 answers"))
        self.press("u")
        self.assertEqual(self.text("#row"), answered.pop())
        count_markup = "return document.querySelectorAll('img,b,i,u,body script').length"
        self.assertEqual(self.browser.execute_script(count_markup), 0)
        self.assertEqual(self.browser.title, "labelmesh review: north")

        page.kill()
        self.wait_until(lambda: "does not answer" in self.text("#message"))
        self.open_page()
        self.assertEqual(self.text("#answers"), "19 answers")
        self.assertEqual((self.folder / "north.csv").read_bytes(), source)
        self.call("run", "cluster.toml")
        self.assertEqual(self.given(), expected | {row: truth[row] for row in answered})
        self.wait_until(lambda: self.text("#current"))
        self.look("table")

    def test_a_request_needs_the_token_and_our_own_origin(self) -> None:
        self.write_tables()
        self.open_page()
        address = urlsplit(self.address)
        ticket = self.browser.execute_script("return document.getElementById('ticket').dataset.ticket")

        def status(method: str, path: str, **headers: str) -> int:
            connection = http.client.HTTPConnection(address.netloc)
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            body = f"ticket={ticket}&label=well" if method == "POST" else None
            connection.request(method, path, body, form | headers)
            with connection.getresponse() as response:
                response.read()
                return response.status

        for path in ("/", "/state", "/review.js", "/state?token=", f"/state?token={'0' * 32}"):
            self.assertEqual(status("GET", path), 403, path)
        self.assertEqual(status("POST", "/label"), 403)
        label = f"/label?{address.query}"
        for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
            self.assertEqual(status("POST", label, Origin=origin), 403, origin)
        self.assertEqual(status("POST", label, Host=f"other.example:{address.port}"), 403)

        # A page of another origin that knows all, in the browser itself.
        self.browser.get(self.address.replace("127.0.0.1", "localhost").replace("/?", "/review.css?"))
        self.browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Page.setBypassCSP", {"enabled": False})
        self.browser.refresh()
        forge = """fetch(arguments[0], {method: 'POST', mode: 'no-cors', body: new URLSearchParams(arguments[1])})
            .then(response => arguments[2](response.type), error => arguments[2](String(error)))"""
        target = f"http://{address.netloc}{label}"
        reply = self.browser.execute_async_script(forge, target, f"ticket={ticket}&label=well")
        self.assertEqual(reply, "opaque")
        self.assertFalse((self.folder / "site-groups/north.answers.jsonl").exists())

        self.assertEqual(status("POST", label, Origin=f"http://{address.netloc}"), 200)
        self.assertEqual(status("POST", label), 409, "an answer counts once")

    def test_images_are_pictures_and_a_standing_cluster_takes_the_answers_in(self) -> None:
        random = np.random.default_rng(2)
        y, x = np.mgrid[:16, :16]
        for site in ("north", "south"):
            kind = np.arange(300) % 3
            shift = random.normal(7.5, 1.2, (2, 300, 1, 1))
            shapes = np.abs([y - shift[0] + 0 * x, x - shift[1] + 0 * y, np.hypot(y - shift[0], x - shift[1]) - 5])
            images = 255 * np.exp(-(shapes[kind, np.arange(300)] ** 2) / 3)
            np.save(self.folder / f"{site}.npy", images.astype("u1").reshape(300, -1))
            np.save(self.folder / f"{site}.labels.npy", np.where(np.arange(300) < 9, kind, -1))
        self.call("init", "north.npy", "south.npy", "--unlabelled=-1")
        self.start("run", "cluster.toml", "--stay")
        self.call("monitor", "cluster.toml", "--timeout", "60", "-c", "wait")
        self.open_page()

        drawn = "return [...document.querySelector('canvas').getContext('2d').getImageData(0, 0, 16, 16).data]"
        shown = np.array(self.browser.execute_script(drawn))[::4]
        np.testing.assert_allclose(shown, np.load(self.folder / "north.npy")[int(self.text("#row")) - 1], atol=2)
        self.assertEqual(self.text(".gallery figcaption"), str((int(self.text("#row")) - 1) % 3))

        skipped = self.text("#row")
        self.press("s")
        for _ in range(4):
            self.press(str((int(self.text("#row")) - 1) % 3))
        self.press("/odd one" + Keys.ENTER)
        self.assertEqual([self.text(f'[data-key="{key}"] bdi') for key in "0a"], ["0", "odd one"], "keys stay")
        self.wait_until(lambda: self.text("#current"))
        self.assertEqual(len(self.given()), 9 + 5)
        self.assertIn("odd one", self.given().values())
        self.assertNotIn(f"\n{skipped},", (self.folder / "out/north/review.csv").read_text())
        summary = self.folder / "out/summary.json"
        self.wait_until(lambda: json.loads(summary.read_text())["started_by"] == "the review page of north")
        self.assertRegex(self.text("#progress"), r"The last run changed \d+ labels? here")
        self.assertTrue(self.browser.execute_script("return !!document.querySelector('.chart polyline')"))
        self.look("images")
        self.call("monitor", "cluster.toml", "-c", "stop")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
