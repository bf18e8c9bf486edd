"""Someone who has installed Gossamer, and tries what the docs show in a folder of their own."""

import json
import os
import re
import subprocess
from base64 import b64encode

from tests.support import example_hosts
from tests.support.server import Server, page


class Hosts:
    """A loopback server for each host that the examples name."""

    def __init__(self):
        self.shop = example_hosts.Shop()
        pages = {
            "shop.example": self.shop.pages,
            "news.example": example_hosts.NEWS,
            "blog.example": example_hosts.BLOG,
            "api.example": example_hosts.API,
            "rates.example": example_hosts.RATES,
            "portal.example": example_hosts.PORTAL,
            "docs.example": example_hosts.MANUAL,
            "hooks.example": {"/gossamer": "ok", "/slack": "ok"},
            "example.com": {"/": page("Example Domain")},
        }
        self.servers = {name: Server(own) for name, own in pages.items()}

    def put_in(self, text):
        for name, server in self.servers.items():
            text = text.replace(f"https://{name}", server.url).replace(f'"{name}"', f'"{server.host}"')
        return text

    def close(self):
        for server in self.servers.values():
            server.close()


class Reader:
    def __init__(self, folder, hosts, environment):
        self.hosts, self._home = hosts, folder
        self._environment = environment
        self.enter(folder)

    def enter(self, folder):
        """The fresh install stands for the .venv that `make setup` would fetch."""
        self.folder = folder
        (folder / "sites").mkdir(parents=True, exist_ok=True)
        (folder / ".venv").symlink_to(self._environment)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(self.hosts.put_in(text))

    def start(self, command):
        secrets = dict.fromkeys(("SHOP_PASSWORD", "PORTAL_PASSWORD", "API_TOKEN"), example_hosts.SECRET)
        environment = secrets | {
            "PATH": f"{self._environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self._home),
            "SLACK_URL": self.hosts.put_in("https://hooks.example/slack"),
            "HOOK_SECRET": f"whsec_{b64encode(bytes(32)).decode()}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = self.hosts.put_in(re.sub(r"\bURL\b", "https://shop.example/item/1", command))
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(["bash", "-c", command], cwd=self.folder, env=environment, text=True, **pipes)

    def run(self, command, status=0):
        with self.start(command) as process:
            try:
                stdout, stderr = process.communicate()
            finally:
                process.kill()
        assert process.returncode == status, f"{command}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(command, status, stdout, stderr)

    def python(self, program):
        self.write("program.py", program)
        return self.run("python program.py").stdout

    def crawl(self, site):
        """Crawl with no failure, and see every field of every target filled in some item."""
        said = self.run(f"gossamer crawl {site}").stderr
        items = [json.loads(line) for line in self.run(f"gossamer export {site}").stdout.splitlines()]
        assert items, said
        fields = [((item["_target"], name), value) for item in items for name, value in item.items()]
        empty = {field for field, _ in fields} - {field for field, value in fields if value not in (None, [])}
        assert not empty, said
        return items
