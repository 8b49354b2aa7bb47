"""The HTML report, loaded in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
HOSTILE = "<img src=x onerror=alert(1)>"
# The report allows no scripts, so a page beside it frames it and measures it.
FRAME = """<iframe src="report.html" width="{width}" height="800"></iframe><pre></pre><script>
onload = () => {{
  const page = frames[0].document, all = (tag) => [...page.querySelectorAll(tag)];
  document.querySelector("pre").textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    cut: all(".scroll").filter((table) => table.scrollWidth > table.clientWidth).length,
    charts: all("svg").map((chart) => chart.getBoundingClientRect().width),
    images: all("img").length,
    requests: frames[0].performance.getEntriesByType("resource").length,
    text: page.body.innerText,
  }});
}};
</script>"""


def in_browser(folder, width):
    (folder / "frame.html").write_text(FRAME.format(width=width))
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [BROWSER, *flags.split(), f"--user-data-dir={folder / 'profile'}"]
    page = subprocess.run(
        [*command, (folder / "frame.html").as_uri()], capture_output=True, text=True, timeout=60
    )
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", page.stdout, re.S)[1]))


@pytest.mark.skipif(not BROWSER, reason="no Chromium or Chrome on the PATH")
@pytest.mark.parametrize("width", [1200, 375], ids=["desktop", "phone"])
def test_the_report_loads_fits_and_escapes(run, write, league, tmp_path, width):
    history = write(league.replace({"Simulated 2": HOSTILE}))
    outcome = run(
        "backtest --book max --bankroll 1000 --history",
        history,
        "--report",
        tmp_path / "report.html",
    )
    seen = in_browser(tmp_path, width)
    assert (seen["overflow"], seen["images"], seen["requests"], seen["cut"]) == (0, 0, 0, 0)
    assert [280 < chart <= width for chart in seen["charts"]] == [True] * 3
    assert HOSTILE in seen["text"]
    assert outcome.out.splitlines()[0].capitalize() in seen["text"][:100]


@pytest.mark.skipif(not BROWSER, reason="no Chromium or Chrome on the PATH")
def test_the_report_of_settled_bets_fits_a_phone(run, write, league, tmp_path):
    bets = league.assign(target="home", price=league.home_odds, stake=10_000, book=HOSTILE)
    bets = write(bets.replace({"home": {league.home[0]: HOSTILE * 3}}), "bets.csv")
    run("settle", bets, "--history", write(league), "--report", tmp_path / "report.html")
    seen = in_browser(tmp_path, 375)
    assert (seen["overflow"], seen["images"], seen["cut"], len(seen["charts"])) == (0, 0, 0, 2)
    assert "You are losing to the close" in seen["text"][:100]


def test_the_tuning_report_has_its_curve_and_loads_nothing(run, sample, tmp_path):
    run("tune --feature market --history", sample, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<svg"), "Validation curve" in page) == (1, True)
    assert not re.search(r"""(src|href)=["'](?!#)|<script|@import""", page)
