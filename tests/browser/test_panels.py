"""What each panel shows of the cluster in conftest.py, and what a pointer does there."""

import json

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from harness import node, pod, wait_until

JOB_NAMES = "#job-table .job button"


def select(page, name, value):
    Select(page.driver.find_element("id", name)).select_by_value(value)


def first_cell_colour(page):
    # It reads a copy, as Chromium complains of repeated reads from one canvas.
    return page.run(
        "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
        "copy.drawImage(document.getElementById('map'), -20, -40);"
        "return [...copy.getImageData(0, 0, 1, 1).data];"
    )


def test_the_summary_adds_up_the_cluster(page):
    page.wait_text("#identity", "Leader")
    page.wait_text(".tile", "nvidia.com/gpu 75% 24 of 32")
    page.wait_text(".tile", "memory 0% 0 of 80 GiB")
    page.wait_text(".tile", "Bound pods 3")
    page.wait_text(".tile", "Waiting pods 3")


def test_a_queue_shows_its_usage_against_its_guarantee_and_maximum(page):
    research = "#queue-list [data-key='root.research']"
    page.wait_text(research, "24 gpu · 16 guaranteed · max 48")
    page.wait_text("#queue-list [data-key='root.reports']", "0 cpu · max 2")

    def along(part, attribute):
        found = page.driver.find_element("css selector", f"{research} .{part}")
        return round(float(found.get_dom_attribute(attribute).rstrip("%")))

    assert along("used", "width") == 50
    assert along("pending", "width") == 83
    assert along("guarantee", "x1") == 33
    assert along("maximum", "x1") == 100


def test_a_queue_folds_and_narrows_the_jobs(page):
    page.click("[data-fold='root.research']")
    page.wait_texts("[data-queue]", ["root", "reports", "research"])

    page.click("[data-queue='root.research']")
    page.wait_texts(JOB_NAMES, ["default/tune"])
    page.click("[data-state=all]")
    page.wait_texts(JOB_NAMES, ["default/train", "default/tune"])
    page.click("#queue-filter")
    page.wait_texts(JOB_NAMES, ["default/train", "default/tune", "default (bare pods)"])


def test_a_waiting_gang_opens_to_the_explanation(page, berth):
    assert "gang research.vision 0 of 2 Unschedulable" in page.wait_text(".job", "default/tune")
    page.click("button[title='default/tune']")
    shown = page.wait_text(".explanation", "Place in line")

    answer = json.loads(berth.get("/api/v1/explain/default/tune-0")[1])
    assert "needs 2 members together" in answer["message"]
    assert answer["message"] in shown
    assert f"Nearest miss {answer['nearestMiss']}" in shown
    assert "Waits for 2 cpu, 16 nvidia.com/gpu" in shown

    page.driver.refresh()
    page.wait_text(".explanation", answer["nearestMiss"])


def test_a_running_gang_opens_to_its_pods(page):
    page.click("[data-state=running]")
    page.click("button[title='default/train']")
    placements = ["train-0 on a-1", "train-1 on a-2", "train-2 on b-1"]
    page.wait_texts(".explanation .chips li", placements)


def test_the_map_is_shaded_by_the_chosen_resource(page):
    assert first_cell_colour(page) == [0x0C, 0x4F, 0x6B, 255]
    select(page, "resource", "memory")
    assert first_cell_colour(page) == [0xDF, 0xEE, 0xF1, 255]


def test_a_click_on_the_map_opens_a_node(page):
    page.click_at("#map", 20, 40)
    shown = page.wait_text("#node-detail", "a-1")
    assert "nvidia.com/gpu 8 of 8" in shown
    assert "default/train-0" in shown
    assert "example.com/rack=a" in shown
    page.wait_text("#map-readout", "a-1 · a · 8 of 8 nvidia.com/gpu")

    select(page, "grouping", "(none)")
    page.click_at("#map", 20, 40)
    page.wait_text("#map-readout", "a-1 · 8 of 8 nvidia.com/gpu")


def test_a_reservation_is_listed(page):
    assert "16 nvidia.com/gpu on " in page.wait_text("#hold-list li", "default/tune Reserved")


def test_a_bind_appears_with_no_reload(page, extra):
    only_c = {"example.com/rack": "c"}
    extra(pod("late", cpu=1, labels={"berth.dev/queue": "root.reports"}, nodeSelector=only_c))
    page.wait_text("#event-list li", "default/late on c-1")
    page.wait_text(".tile", "Bound pods 4")


def test_the_theme_follows_the_system_until_one_is_picked(page):
    def background():
        return page.run("return getComputedStyle(document.body).backgroundColor")

    light, light_cell = background(), first_cell_colour(page)
    page.prefer("dark")
    wait_until(lambda: background() != light, "the dark theme")
    assert first_cell_colour(page) != light_cell

    select(page, "theme", "light")
    page.driver.refresh()
    assert background() == light


def test_what_users_write_is_shown_as_text(page, extra):
    words = "<b>bold</b> &amp; <i>so</i>"
    annotations = {"berth.dev/min-members": words}
    extra(pod("odd", labels={"berth.dev/gang": "odd"}, annotations=annotations))
    page.open(page.driver.current_url + "#node=<u>n</u>")
    page.wait_text("#node-detail", "<u>n</u>")
    page.wait_text(".job", words)
    assert page.run("return document.querySelectorAll('b, i, u').length") == 0


def test_jobs_are_paged(page, extra):
    names = [f"batch-{index}" for index in range(30)]
    labels = [{"berth.dev/gang": name, "berth.dev/queue": "root.reports"} for name in names]
    extra(*(pod(each["berth.dev/gang"], cpu=99, labels=each) for each in labels))
    page.open(page.driver.current_url + "#search=batch-")
    page.wait_texts("#job-count", ["30"])
    first = page.texts(JOB_NAMES)
    assert len(first) == 25

    page.click("#next-jobs")
    page.wait_texts(JOB_NAMES, list({f"default/{name}" for name in names} - set(first)))
    page.click("#previous-jobs")
    page.wait_texts(JOB_NAMES, first)


def test_a_node_with_no_rack_comes_last(page, extra):
    extra(node("a-0"))
    page.wait_texts("#node-count", ["6"])
    page.driver.find_element("id", "map-window").send_keys(Keys.END)
    page.wait_text("#map-readout", "a-0 · no nvidia.com/gpu")
