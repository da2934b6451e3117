"""Who the running app answers."""

import os
import subprocess
from http.client import HTTPConnection

import psutil
import pytest

from running_app import CHECKOUT_COMMAND, RunningApp


@pytest.fixture(scope="module")
def app(tmp_path_factory, byte_folder):
    home = tmp_path_factory.mktemp("guarded")
    with RunningApp(home, byte_folder) as app:
        app.home = home
        yield app


def request(app, path, method="GET", signed_in=True, **headers):
    cookie = {"Cookie": f"gdc_writer_{app.port}={app.token}"} if signed_in else {}
    connection = HTTPConnection("127.0.0.1", app.port)
    connection.request(method, path, headers=cookie | headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_the_token_becomes_a_cookie_that_opens_the_page(app):
    welcome = request(app, f"/?token={app.token}", signed_in=False)
    assert (welcome.status, welcome.headers["location"]) == (303, "/")
    assert app.token in welcome.headers["set-cookie"] and "HttpOnly" in welcome.headers["set-cookie"]
    page = request(app, "/")
    assert page.status == 200 and "default-src 'self'" in page.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/?token=%C3%A9", "/config", "/gradio_api/component_server/"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_without_the_token_it_refuses(app, method, path):
    assert request(app, path, method, signed_in=False).status == 403


@pytest.mark.parametrize(
    "headers",
    [{"Host": "site.example"}, {"Origin": "https://site.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(app, headers):
    assert request(app, "/config", **headers).status == 403


def test_gradios_file_proxy_and_upload_routes_are_closed(app):
    for route in (f"file={app.origin}/config", f"proxy={app.origin}/config", f"file={app.home}/token"):
        assert request(app, f"/gradio_api/{route}").status == 403
    assert request(app, "/gradio_api/upload", "POST").status == 403


def test_it_listens_on_loopback_only_and_keeps_its_files_private(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {tuple(each.laddr) for each in sockets if each.status == "LISTEN"} == {("127.0.0.1", app.port)}
    assert [(app.home / name).stat().st_mode & 0o077 for name in ("token", "store.sqlite")] == [0, 0]


def test_a_second_copy_points_to_the_first_and_a_taken_port_is_named(app):
    command = [*CHECKOUT_COMMAND, "--no-browser", "--port", str(app.port)]
    options = {"capture_output": True, "text": True, "timeout": 60}
    same_home = subprocess.run(command, env=os.environ | {"GDC_WRITER_HOME": str(app.home)}, **options)
    assert same_home.returncode == 0 and app.url in same_home.stdout
    other_home = subprocess.run(command, **options)
    assert other_home.returncode == 2 and f"Port {app.port} is in use" in other_home.stderr
