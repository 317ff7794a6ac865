"""The page when berth wants a token, or is gone."""

import pytest
from selenium.webdriver.common.keys import Keys

from harness import Berth
from harness.control_plane import ADMIN, TENANT


@pytest.fixture
def start_other(plane, tmp_path):
    """A second berth, which has no pods of its own to schedule."""
    started = []

    def start(*flags):
        flags = ("--scheduler-name=other", *flags)
        started.append(Berth(plane.kubeconfig, tmp_path / "berth.log", *flags))
        started[-1].wait_ready(started[-1].is_ready)
        return started[-1]

    yield start
    for process in started:
        process.finish()


def test_a_token_is_asked_for_until_one_is_accepted(page, plane, start_other):
    page.open(start_other("--require-auth").url)
    page.wait_text("#sign-in", "berth needs a token")
    page.press(plane.tokens[TENANT], Keys.ENTER)
    page.wait_text("#refusal", "tenant may not get")
    page.press(plane.tokens[ADMIN], Keys.ENTER)
    page.wait_texts("#node-count", ["5"])

    page.driver.refresh()
    page.wait_texts("#node-count", ["5"])
    assert page.texts("#sign-in") == []
    assert page.run("return localStorage.length + document.cookie.length") == 0


def test_the_page_says_when_berth_is_gone_and_keeps_what_it_had(page, start_other):
    other = start_other()
    page.open(other.url)
    page.wait_texts("#node-count", ["5"])
    assert other.stop() == 0
    page.wait_text("#problem", "berth does not answer")
    assert page.texts("#node-count") == ["5"]
