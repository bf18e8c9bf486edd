"""Which browser a site would use. Nothing here starts one or imports Playwright."""

import os
from importlib.util import find_spec
from shutil import which

from gossamer.settings import Settings

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def is_remote(browser: str) -> bool:
    return browser.lower().startswith(("http://", "https://", "ws://", "wss://", "${"))


def find_browser(settings: Settings) -> str | None:
    """An executable's path, or a CDP address."""
    if named := _named(settings):
        return named if is_remote(named) else which(os.path.expanduser(named))
    return next(filter(None, map(which, (*_ON_PATH, _MACOS))), None)


def browser_problem(settings: Settings) -> str | None:
    """Why this site's pages cannot be rendered here, and what to do; None if they can."""
    if find_spec("playwright") is None:
        if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
            return "`render` needs the browser function, which this stack was deployed without"
        return "`render` needs Playwright: in Gossamer's folder, pip install '.[browser]'"
    if find_browser(settings):
        return None
    if named := _named(settings):
        return f"the browser {named} is neither an executable nor a CDP address (http://… or ws://…)"
    return "`render` needs Chromium: install it, or name it or a CDP address in `browser` or GOSSAMER_BROWSER"


def _named(settings: Settings) -> str:
    return (settings.browser or os.environ.get("GOSSAMER_BROWSER", "")).strip()
