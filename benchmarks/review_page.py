"""From a key press to the next item's paint in Chromium, with and without network delay.

python -m benchmarks.review_page
"""

import random
import statistics
import tempfile
from pathlib import Path

from tests.browsers import PASSWORD, chromium
from tests.samples import write_csv
from tests.sites import Site

PRESSES = 60
THINKING_MS = 350
# A task that is posted from a frame's callback runs once that frame has been painted.
STOPWATCH = """
window.times = [];
addEventListener("keydown", (event) => {
  const task = document.getElementById("task"), before = task.dataset.assignment;
  const look = () => requestAnimationFrame(() => {
    if ([before, ""].includes(task.dataset.assignment)) return look();
    const channel = new MessageChannel();
    channel.port1.onmessage = () => times.push(performance.now() - event.timeStamp);
    channel.port2.postMessage(0);
  });
  look();
}, true);
"""


def main() -> None:
    chance = random.Random(0)
    words = [
        "".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(3000)
    ]
    rows = [
        {"id": n, "text": " ".join(chance.choices(words, k=120)), "age": n % 90} for n in range(500)
    ]
    with tempfile.TemporaryDirectory() as home, Site(Path(home), {}) as site, chromium() as browser:
        site.run("create_project", "p", "--classes", "ok,scam")
        site.run("import_items", "p", write_csv(site.folder / "items.csv", rows))
        site.serve("--only", "web")
        page = browser.new_page()
        page.goto(site.run("add_user", "ann", "--project", "p", "--role", "reviewer"))
        for field in page.locator("input[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector("#task .item")
        page.evaluate(STOPWATCH)
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        for delay in (0, 200):
            speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
            network.send(
                "Network.emulateNetworkConditions", {"offline": False, "latency": delay, **speeds}
            )
            for _ in range(PRESSES):
                page.keyboard.press(chance.choice("12"))
                page.wait_for_timeout(THINKING_MS)
            times = page.evaluate("times.splice(0)")
            slow = statistics.quantiles(times, n=20)[-1]
            print(f"delay {delay}: median {statistics.median(times):.0f} ms, 95% under {slow:.0f}")


if __name__ == "__main__":
    main()
