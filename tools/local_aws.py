"""Serve the template's tables, queues and bucket from moto, for `sam local invoke`: `make local-aws`."""

import argparse
import json
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

from moto.server import DomainDispatcherApplication, create_backend_app  # type: ignore[attr-defined]
from werkzeug.serving import make_server

from tools.template import EmulatedStack

LOOPBACK = "127.0.0.1"


def write_env_vars(stack: EmulatedStack, endpoint: str, path: Path) -> None:
    functions = stack.resources("AWS::Serverless::Function")
    variables = {name: {**stack.environment(name), "AWS_ENDPOINT_URL": endpoint} for name in functions}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(variables, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the stack's storage from moto until Ctrl-C.")
    parser.add_argument("--address", default=LOOPBACK, help="to listen on; with Docker on Linux, its bridge")
    parser.add_argument("--port", type=int, default=5050)
    parser.add_argument("--env-vars", type=Path, default=Path(".aws-sam/local-env.json"))
    arguments = parser.parse_args()

    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    # One request at a time, because moto's conditional writes are not atomic under threads.
    server = make_server(arguments.address, arguments.port, DomainDispatcherApplication(create_backend_app))
    serving = threading.Thread(target=server.serve_forever, daemon=True)
    serving.start()
    os.environ["AWS_ENDPOINT_URL"] = endpoint = f"http://{arguments.address}:{arguments.port}"
    # Inside a container, the host's loopback has another name.
    write_env_vars(EmulatedStack(), endpoint.replace(LOOPBACK, "host.docker.internal"), arguments.env_vars)
    print(f"moto is at {endpoint} until Ctrl-C. Pass --env-vars {arguments.env_vars}", flush=True)
    with suppress(KeyboardInterrupt):
        serving.join()


if __name__ == "__main__":
    main()
