"""Working a desk by keyboard."""

from playwright.sync_api import expect

# What the keys of a desk type on an Arabic layout.
ARABIC = dict(zip("nkrhtpoesucm", "ىنقافحخثسعؤة", strict=True))


def current(page):
    """The id of the post on the screen, once it takes keys."""
    return page.locator(".turn[data-ready] [data-post]").get_attribute("data-post", timeout=60_000)


def press(page, key, layout="us"):
    if layout == "us":
        page.keyboard.press(key)
        return
    session = page.context.new_cdp_session(page)
    event = {"key": ARABIC[key], "code": f"Key{key.upper()}"}
    session.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": ARABIC[key], **event})
    session.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})


def answer(page, *keys, layout="us"):
    """Returns the id of the post that was answered, once that is saved."""
    post = current(page)
    for key in keys:
        press(page, key, layout)
    expect(page.locator(f'.turn [data-post="{post}"]')).to_have_count(0)
    return post
