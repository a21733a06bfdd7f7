"""A real Prometheus and Alertmanager on loopback, with the shipped rules and routes."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.deploy.tools import DEPLOY, RULE_FILES, call, daemon, free_port, load
from tests.kit.client import eventually

INSTALLATION = {"namespace": "brands", "job": "streamsent"}


@contextmanager
def webhook():
    """Gives its address, and the list that it fills with (receiver, alert)."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received.extend((self.path[1:], alert) for alert in message["alerts"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


@contextmanager
def alertmanager(folder, hook):
    """The example configuration, with shorter waits and the given webhook."""
    config = load(DEPLOY / "alertmanager.yaml")
    for route in (config["route"], *config["route"]["routes"]):
        route |= {"group_wait": "0s", "group_interval": "1s"}
    for receiver in config["receivers"]:
        receiver["webhook_configs"] = [{"url": f"{hook}/{receiver['name']}"}]
    flags = [f"--storage.path={folder}/alerts", "--cluster.listen-address="]
    with _serving(folder, "prometheus-alertmanager", config, flags) as address:
        yield address


@contextmanager
def prometheus(folder, ports, alerts_to):
    targets = {"targets": [f"127.0.0.1:{port}" for port in ports], "labels": INSTALLATION}
    config = {
        "global": {"scrape_interval": "250ms", "evaluation_interval": "250ms"},
        "rule_files": list(map(str, RULE_FILES)),
        "scrape_configs": [{"job_name": "streamsent", "static_configs": [targets]}],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alerts_to]}]}]},
    }
    flags = [f"--storage.tsdb.path={folder}/series", "--rules.alert.resend-delay=1s"]
    with _serving(folder, "prometheus", config, flags) as address:
        yield lambda path, **query: json.loads(call(f"http://{address}/api/v1/{path}", **query))[
            "data"
        ]


@contextmanager
def _serving(folder, program, config, flags):
    address, path = f"127.0.0.1:{free_port()}", folder / f"{program}.yaml"
    path.write_text(json.dumps(config))
    flags = [f"--config.file={path}", f"--web.listen-address={address}", *flags]
    with daemon(folder / f"{program}.log", program, *flags):
        eventually(lambda: call(f"http://{address}/-/ready"))
        yield address
