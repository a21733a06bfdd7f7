"""The chart, installed into a real kube-apiserver that enforces the `restricted` level."""

import json
import secrets
import ssl
from contextlib import ExitStack

import pytest
import trustme

from tests.deploy.tools import EVERYTHING, call, daemon, free_port
from tests.kit.client import eventually

CUSTOM_KINDS = {
    "monitoring.coreos.com/v1": ["ServiceMonitor", "PrometheusRule"],
    "keda.sh/v1alpha1": ["ScaledObject", "TriggerAuthentication"],
}
PODS = "/api/v1/namespaces/brands/pods"


@pytest.fixture
def api(need, tmp_path):
    """Calls the API server, for which it also leaves Helm a kubeconfig."""
    need("etcd", "kube-apiserver")
    authority, token, port = trustme.CA(), secrets.token_hex(), free_port()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    (tmp_path / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server, store = f"https://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
    cluster = {"server": server, "certificate-authority": "ca.pem"}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
    etcd = [
        "etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
    ]
    apiserver = [
        "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        "--tls-cert-file=server.pem",
        "--tls-private-key-file=server.pem",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=test",
        "--service-account-key-file=server.pem",
        "--service-account-signing-key-file=server.pem",
        "--service-cluster-ip-range=10.96.0.0/24",
    ]
    trust = ssl.create_default_context(cafile=tmp_path / "ca.pem")

    def request(path, body=None, **query):
        return call(server + path, body, {"Authorization": f"Bearer {token}"}, trust, **query)

    with ExitStack() as stack:
        for command in (etcd, apiserver):
            stack.enter_context(daemon(tmp_path / f"{command[0]}.log", *command, cwd=tmp_path))
        eventually(lambda: request("/readyz"), 120, every=0.25)
        yield request


def register(api, api_version, kind):
    """The operators' kinds, without their schemas."""
    group, version = api_version.split("/")
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
    api("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    eventually(lambda: kind in api(f"/apis/{api_version}"))


def test_the_chart_installs_and_its_pods_are_admitted_as_restricted(api, helm):
    level = {"pod-security.kubernetes.io/enforce": "restricted"}
    api("/api/v1/namespaces", {"metadata": {"name": "brands", "labels": level}})
    api("/api/v1/namespaces/brands/serviceaccounts", {"metadata": {"name": "default"}})
    for api_version, kinds in CUSTOM_KINDS.items():
        for kind in kinds:
            register(api, api_version, kind)

    helm("install", "--namespace", "brands", "plain")
    helm("install", "--namespace", "brands", "full", runAsUser=None)
    helm("upgrade", "--namespace", "brands", "full", **EVERYTHING)

    # The level is enforced on pods, not on Deployments, so this stands in for their controller.
    deployments = json.loads(api("/apis/apps/v1/namespaces/brands/deployments"))["items"]
    pods = {d["metadata"]["name"]: d["spec"]["template"] for d in deployments}
    assert set(pods) == {"plain-streamsent", "full-streamsent", "full-streamsent-dashboard"}
    for name, pod in pods.items():
        pod["metadata"]["name"] = name
        api(PODS, pod)

    del pod["spec"]["securityContext"]
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        api(PODS, pod, dryRun="All")
