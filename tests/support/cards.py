"""Finding cards in a browser, and using them as a hand on a mouse does."""

from playwright.sync_api import expect

expect.set_options(timeout=15_000)


def card(page, words):
    return page.locator(".card").filter(has=page.locator("h3", has_text=words))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def click(within, name):
    button(within, name).click()


def becomes(page, words, status):
    expect(card(page, words)).to_have_attribute("data-status", status)


def statuses(chain):
    return {row["summary"]: row["status"] for row in chain.json("proposals", "--status", "all")}


def propose_all(chain, *summaries, **fields):
    chain.queue(*({"event": "correction", "summary": summary, **fields} for summary in summaries))
    chain.run("reflect", "--improve")


def point_at(element):
    """Move the mouse to an element's middle, and leave it there whatever the page then does."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    element.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return element.page.mouse


def press_mouse(mouse, count=1):
    mouse.down(click_count=count)
    mouse.up(click_count=count)


def double_click(element):
    """Both clicks before any reply."""
    mouse = point_at(element)
    press_mouse(mouse)
    press_mouse(mouse, 2)


def other_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab
