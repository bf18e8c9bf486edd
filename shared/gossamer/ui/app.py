"""The Flask application: its pages, the headers of every answer, and how errors are shown."""

from contextlib import ExitStack

from flask import Flask, Response, g, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from gossamer.errors import GossamerError
from gossamer.frontier.counts import ERRORS
from gossamer.operations import failures
from gossamer.store.export.formats import FORMATS
from gossamer.ui import access_control, charts, wording
from gossamer.ui.console import Console
from gossamer.ui.pages import failures_page, items_and_changes, repair_page, sites_and_runs, workbench_page


def create_app(console: Console) -> Flask:
    app = Flask(__name__)
    app.extensions["console"] = console
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 86400  # the static files' addresses are new at each launch
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(wording.FILTERS)
    app.jinja_env.globals.update(
        console=console,
        charts=charts,
        formats=FORMATS,
        failures_sampled=failures.SAMPLE,
        error_outcomes=ERRORS,
    )
    for module in (sites_and_runs, items_and_changes, failures_page, repair_page, workbench_page):
        app.register_blueprint(module.pages)
    app.before_request(_begin)
    app.after_request(_protect)
    app.teardown_request(_end)
    app.register_error_handler(GossamerError, _explain)
    app.register_error_handler(HTTPException, _explain)
    return app


def _begin() -> None:
    g.closing = ExitStack()


def _end(_: BaseException | None) -> None:
    if "closing" in g:
        g.closing.close()


def _protect(response: Response) -> Response:
    for name, value in access_control.HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _explain(error: GossamerError | HTTPException) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description
    else:
        status, message = 400, str(error)
    if request.is_json:
        return jsonify(error=message), status
    return render_template("error.html", status=status, message=message), status
