"""Drives a headless Chromium through its debugging pipe."""
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import run

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
         "--window-size=1280,1100")


class Browser:
    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        no_network = ["unshare", "--net"] if run("unshare", "--net", "true").returncode == 0 else []
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # It reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *no_network,
             "chromium", *FLAGS, *as_root, f"--user-data-dir={self.folder.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self.ask(f"{domain}.enable")

    def close(self) -> None:
        """It ends when its pipe does."""
        self.process.communicate(timeout=60)
        self.folder.cleanup()

    def read(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def ask(self, method: str, **parameters: object) -> Any:
        assert self.process.stdin
        question = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(question).encode() + b"\0")
        while "id" not in (answer := self.read()):
            pass
        assert "result" in answer, answer
        return answer["result"]

    def heard(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path) -> None:
        self.events.clear()
        self.ask("Page.navigate", url=page.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.read()

    def value(self, script: str) -> Any:
        answer = self.ask("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return list(self.value(
            f"[...document.querySelectorAll({selector!r})].map(each => each.textContent)"))

    def click(self, selector: str) -> None:
        """With the mouse, and then lets the page's handlers run."""
        x, y = self.value(f"""(element => {{
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})(document.querySelector({selector!r}))""")
        for kind in ("mousePressed", "mouseReleased"):
            self.ask("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.value("new Promise(done => setTimeout(done))")
