"""The package, installed away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from zipfile import ZipFile

import pytest

from running_app import RunningApp
from small_models import QUICK_MODEL

CHECKOUT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet"]


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "gdc-writer"
    shutil.copytree(
        CHECKOUT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "node_modules", "*.egg-info", "build")
    )
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "--quiet",
        "-m",
        "Test",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", source.parent, source)
    return next(source.parent.glob("*.whl"))


def test_the_wheel_holds_the_three_packages_whole_and_nothing_else(wheel, source):
    expected = {
        file.relative_to(package.parent).as_posix()
        for package in (source / "gdc_core", source / "models/gdc_models", source / "ui/gdc_ui")
        for file in package.rglob("*.*")
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_serves_and_suggests_beside_a_users_own_models_and_ui(origin, wheel, source, tmp_path, home):
    environment, work = tmp_path / "environment", tmp_path / "work"
    venv.create(environment)
    target = wheel if origin == "wheel" else f"git+{source.as_uri()}"
    run(*PIP, "--python", environment / "bin/python", "install", "--no-deps", target)
    # A plain path lends this environment's libraries, but not its editable link to the checkout.
    (next(environment.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (work / "models").mkdir(parents=True)
    for own in ("ui.py", "models/__init__.py"):
        (work / own).write_text("MINE = True")
    (work / "draft.txt").write_text("Mara walked home through the rain.")
    (work / "rules.toml").write_text('[[rule]]\nkind = "words"\nwords = ["garden"]\nshare = 0.5\n')

    code = "import ui, models, gdc_ui.cli; print(ui.MINE, models.MINE, gdc_ui.__file__)"
    assert run(environment / "bin/python", "-c", code, cwd=work).startswith(f"True True {environment}")
    command = environment / "bin/gdc-writer"
    output = run(command, "suggest", "draft.txt", "--rules", "rules.toml", "--json", "--model", QUICK_MODEL, cwd=work)
    assert sum(candidate["met"]["garden"] for candidate in json.loads(output)["candidates"]) == 3
    with RunningApp(home, QUICK_MODEL, [command], work) as app:
        visitor = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        assert "GDC Writer" in visitor.open(app.url).read().decode()
        assert b"CodeMirror" in visitor.open(f"{app.origin}/gdc/codemirror.js").read()
