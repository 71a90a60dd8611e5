"""Nobody gets in without the key, and nothing that a student hands in can run."""

import pytest


@pytest.fixture
def marker(term, review):
    term.hand_in(a="gap-a")
    return review().open("a")


def test_no_route_answers_without_the_key(marker):
    for path in ("/", "/answer/1/1", "/static/review.js", "/style.css", "/wrong/", f"{marker.root[:-1]}/", "/é/"):
        response = marker.client.get(path, base_url=marker.origin)
        assert response.status_code == 403 and "Sheet 1" not in response.text and marker.root not in response.text


@pytest.mark.parametrize("host", ["example.test:8000", "127.0.0.1:8001", "127.0.0.1.example.test:8000"])
def test_another_host_is_refused_even_with_the_key(marker, host):
    assert marker.client.get(f"{marker.root}/", base_url=f"http://{host}").status_code == 403


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:8001"])
def test_a_form_from_elsewhere_changes_nothing(marker, origin):
    fields = {"do": "full", "seen": marker.page.select_one("[name=seen]")["value"]}
    headers = {"Origin": origin} if origin else {}
    assert marker.request(marker.path, method="POST", data=fields, headers=headers).status_code == 403
    assert marker.mark("a") == ("2", "proposed")


def test_the_key_is_in_no_cookie_and_differs_each_time(marker, review):
    assert marker.root[1:] not in str(marker.another().request("/").headers.getlist("Set-Cookie"))
    assert review(grade=False).root != marker.root


@pytest.mark.parametrize("path", ["/answer/9/1", "/answer/1/9", "/file/1/0", "/file/1/2", "/file/1/1/image/1"])
def test_what_does_not_exist_is_not_found(marker, path):
    assert marker.request(path).status_code == 404


def test_the_address_that_the_browser_is_started_with_serves_once(marker):
    first, second = (marker.client.get(marker.guard.single_use_address) for _ in range(2))
    assert first.location == marker.guard.address and second.status_code == 403
