"""A real broker with TLS, mutual TLS, three SASL mechanisms and the least ACLs of the docs."""

import base64
import time

import orjson
import pytest
import trustme
from confluent_kafka.admin import AclBinding
from cryptography.hazmat.primitives import serialization as pem

from streamsent.demo.broker import HOST, Broker, free_port
from streamsent.errors import StreamsentError
from streamsent.service import check, loop
from streamsent.settings import load_settings
from tests.kit.client import Client, eventually
from tests.kit.posts import tweets
from tests.kit.replica import Pipeline

PASSWORD = "correct-horse"
SCRAM = {"mechanism": "SCRAM-SHA-512", "username": "app", "password": PASSWORD}
MODULES = "org.apache.kafka.common.security"


def token(lifetime=3600):
    claims = {"sub": "app", "iat": int(time.time()) - 60, "exp": int(time.time()) + lifetime}
    parts = (base64.urlsafe_b64encode(orjson.dumps(part)) for part in ({"alg": "none"}, claims))
    return "".join(f"{part.decode().rstrip('=')}." for part in parts)


def expired_token():
    return token(lifetime=-30)


@pytest.fixture(scope="module")
def secured(real_kafka, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name, issuer in {"app": authority, "stranger": trustme.CA()}.items():
        certificate = issuer.issue_cert("app.example", common_name="app")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / f"{name}.pem")
    server = authority.issue_cert(HOST)
    key = pem.load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    (folder / "broker.pem").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())

    ports = {name: free_port() for name in ("PLAINTEXT", "CONTROLLER", "SSL", "SASL_SSL")}
    login = "listener.name.sasl_ssl.{}.sasl.jaas.config".format
    properties = {
        "listeners": ",".join(f"{name}://{HOST}:{port}" for name, port in ports.items()),
        "controller.quorum.voters": f"1@{HOST}:{ports['CONTROLLER']}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,"
        "SASL_SSL:SASL_SSL",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*CN=([a-z]+).*$/$1/",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
        login("plain"): f'{MODULES}.plain.PlainLoginModule required user_app="{PASSWORD}";',
        login("scram-sha-512"): f"{MODULES}.scram.ScramLoginModule required;",
        login("oauthbearer"): f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
        'unsecuredLoginStringClaim_sub="broker";',
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    scram = ["--add-scram", f"SCRAM-SHA-512=[name=app,password={PASSWORD}]"]
    with Broker(folder / "kafka", ports["PLAINTEXT"], properties, scram) as broker:
        yield broker, ports, folder


class Tenant:
    def __init__(self, secured, pipeline):
        _, self.ports, self.files = secured
        self.pipeline = pipeline

    def allow(self, but=()):
        group = self.pipeline.group
        own = ("Create", "Write", "Read", "Delete", "Describe_Configs")
        least = [
            ("topic", self.pipeline.input, "literal", "Read"),
            *(("topic", f"{group}.", "prefixed", operation) for operation in own),
            ("group", group, "literal", "Read"),
            ("transactional_id", f"{group}:", "prefixed", "Write"),
        ]
        acls = [
            AclBinding(kind, name, pattern, "User:app", "*", operation, "allow")
            for kind, name, pattern, operation in least
            if (kind, operation) != but
        ]
        for created in self.pipeline.client.admin.create_acls(acls).values():
            created.result()

    def kafka(self, listener="SASL_SSL", host=HOST, **security):
        security = {"ca_file": "ca.pem"} | security
        for key in ("ca_file", "cert_file"):
            if security.get(key):
                security[key] = str(self.files / security[key])
        return {"bootstrap_servers": f"{host}:{self.ports[listener]}", "security": security}

    def check(self, **connection):
        """The report, or the reason for giving up."""
        lines = []
        settings = load_settings(self.pipeline.config(kafka=self.kafka(**connection)))
        try:
            loop.run(check.check(settings, lines.append))
        except StreamsentError as error:
            return str(error)
        return "\n".join(lines)


@pytest.fixture
def tenant(secured, tmp_path):
    address, windows = secured[0].address, {"refresh": "200ms"}
    with Pipeline(address, tmp_path, 2, client=Client(address), windows=windows) as pipeline:
        yield Tenant(secured, pipeline)


def test_the_service_runs_over_tls_and_scram_under_the_least_acls(tenant, tmp_path):
    tenant.allow()
    pipeline = tenant.pipeline
    pipeline.send([*tweets(100), b'{"cut'])
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    kafka = tenant.kafka(**SCRAM | {"password": None, "password_file": str(tmp_path / "password")})
    for _ in ("start", "restore"):
        windows = len(pipeline.records("windows"))
        replica = pipeline.start(kafka=kafka)
        eventually(lambda: len(pipeline.records("windows")) > windows)  # noqa: B023
        replica.stop()
        pipeline.send(tweets(10))
        assert PASSWORD not in replica.log.read_text()
        assert not replica.events("partition restarting")
    assert len(pipeline.records("posts")) == 110
    assert pipeline.client.bounds(pipeline.topic("snapshots"))[0][0] > 0


@pytest.mark.parametrize(
    ("connection", "outcome"),
    [
        ({"listener": "SSL", "cert_file": "app.pem"}, "permissions  "),
        (SCRAM | {"mechanism": "PLAIN"}, "permissions  "),
        ({"mechanism": "OAUTHBEARER", "token_source": f"{__name__}:token"}, "permissions  "),
        (SCRAM | {"host": "localhost", "verify_hostname": False}, "permissions  "),
        (SCRAM | {"password": "wrong-horse"}, "wrong credentials"),
        (SCRAM | {"mechanism": "PLAIN", "password": "wrong-horse"}, "wrong credentials"),
        (SCRAM | {"mechanism": "SCRAM-SHA-256"}, "does not offer the SASL mechanism"),
        ({"mechanism": "OAUTHBEARER", "token_source": f"{__name__}:expired_token"}, "token"),
        (SCRAM | {"ca_file": None}, "certificate is not trusted"),
        (SCRAM | {"host": "localhost"}, "Hostname mismatch"),
        ({"listener": "SSL"}, "client certificate"),
        ({"listener": "SSL", "cert_file": "stranger.pem"}, "client certificate"),
        ({"listener": "SSL", "cert_file": "ca.pem"}, "cannot load the TLS certificate"),
        ({"listener": "SSL", "ca_file": None}, "kafka.security.protocol"),
    ],
)
def test_each_way_to_connect_works_and_each_failure_is_named(tenant, connection, outcome):
    tenant.allow()
    said = tenant.check(**connection)
    assert outcome in said and "horse" not in said


@pytest.mark.parametrize(
    ("lacking_acl", "named"),
    [
        (("topic", "Read"), "missing permission on the Kafka topic"),
        (("topic", "Create"), "an administrator must create"),
        (("topic", "Delete"), ".snapshots (Delete)"),
        (("group", "Read"), "missing permission on the consumer group"),
        (("transactional_id", "Write"), "missing permission on the transactional id"),
    ],
)
def test_a_missing_permission_is_named(tenant, lacking_acl, named):
    tenant.allow(but=lacking_acl)
    tenant.pipeline.client.create(tenant.pipeline.topic("snapshots"), retention_ms=-1)
    assert named in tenant.check(**SCRAM)
