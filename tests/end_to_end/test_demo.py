"""The demo, as it runs from a wheel that is installed away from the checkout."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import psutil
import pytest

from tests.services import wait_for
from tests.shared import ROOT

pytestmark = pytest.mark.one_database


def install_wheel(folder):
    """reviewflow comes from the wheel alone. Its dependencies are borrowed, to save minutes."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    venv.create(folder / "env")
    python = folder / "env" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps"]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    # A folder named in a .pth file is searched, but its own .pth files, which lead to the
    # checkout, are not.
    (packages,) = (folder / "env" / "lib").glob("python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    found = subprocess.check_output(
        [python, "-Pc", "import labels; print(labels.__file__)"], text=True
    )
    assert Path(found).is_relative_to(folder)
    return python.with_name("reviewflow")


def start_demo(site):
    seen = len(site.log)
    process = site.serve(command="demo", ready=r"is at (\S+)/\n.*Ctrl-C stops it")
    sign_ins = re.findall(r"^ +(\w+) +(demo-\S+) +(\w+)$", site.log[seen:], re.M)
    return process, {role: (name, password) for role, name, password in sign_ins}


def sign_in(site, name, password):
    client = httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False, timeout=60)
    client.get("/sign-in/")
    form = {
        "username": name,
        "password": password,
        "csrfmiddlewaretoken": client.cookies["csrftoken"],
    }
    client.post("/sign-in/", data=form)
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def test_the_demo_has_work_for_each_role_stops_on_ctrl_c_and_keeps_its_data(blank_site):
    site = blank_site
    site.command = install_wheel(site.folder)
    demo, people = start_demo(site)
    assert set(people) == {"lead", "expert", "reviewer", "admin"}
    lead, expert, reviewer, admin = (
        sign_in(site, *people[role]) for role in ["lead", "expert", "reviewer", "admin"]
    )
    for slug, flow in [
        ("demo-scam-accounts", "Gated"),
        ("demo-digits", "tie-break"),
        ("demo-test-set", "Verify"),
    ]:
        overview = lead.get(f"/p/{slug}/").text
        assert all(
            words in overview for words in [flow, "reviewers are simulated", "No spot check has"]
        )
        assert reviewer.post(f"/p/{slug}/review/").json()["tasks"]
        assert expert.post(f"/p/{slug}/expert/").json()["tasks"]
        assert any(row["flagged"] for row in site.export(slug).values())
    assert site.count("item", "source = 'gate'")
    for page in [reviewer.get("/p/demo-digits/review/"), admin.get("/admin/labels/item/")]:
        files = re.findall(r'"(/static/[^"]+)"', page.text)
        assert len(files) > 3
        assert {reviewer.get(each).status_code for each in files} == {200}
    wait_for(lambda: "worker running" in lead.get("/p/demo-digits/").text, "the worker and beat")

    children, reviews = psutil.Process(demo.pid).children(recursive=True), site.count("review")
    os.killpg(demo.pid, signal.SIGINT)
    assert demo.wait(60) == 0
    assert psutil.wait_procs(children, timeout=10)[1] == []

    _, new_people = start_demo(site)
    assert site.count("review") == reviews
    assert sign_in(site, *people["lead"]).get("/").url.path == "/sign-in/"
    assert "Handwritten digits" in sign_in(site, *new_people["lead"]).get("/").text
    assert "traceback" not in site.log.lower()
