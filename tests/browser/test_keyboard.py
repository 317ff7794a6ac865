"""The page with no pointer."""

from selenium.webdriver.common.keys import Keys

from harness import wait_until


def tab_to(page, selector):
    wait_until(lambda: page.texts(selector), selector)
    for _ in range(30):
        page.press(Keys.TAB)
        if page.has_focus(selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


def test_keys_move_over_the_map_and_open_a_node(page):
    tab_to(page, "#map-window")
    for key, name in [
        (Keys.ARROW_LEFT, "a-1"),
        (Keys.ARROW_RIGHT, "a-2"),
        (Keys.PAGE_DOWN, "b-1"),
        (Keys.END, "c-1"),
        (Keys.HOME, "a-1"),
    ]:
        page.press(key)
        assert page.texts("#map-readout strong") == [name]

    page.press(Keys.ENTER)
    page.wait_text("#node-detail", "default/train-0")
    page.press(Keys.ESCAPE)
    page.wait_texts("#node-detail", [])


def test_a_job_is_found_and_opened_and_keeps_the_focus(page):
    page.press("/", "tun")
    page.wait_texts(".job button", ["default/tune"])
    tab_to(page, ".job button")
    page.press(Keys.ENTER)
    page.wait_text(".explanation", "Place in line")
    assert page.has_focus(".job button[aria-expanded=true]")
