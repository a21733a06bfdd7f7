"""Security settings as aiokafka's connection options, and the names of what goes wrong."""

import asyncio
import inspect
import ssl
from pathlib import Path
from typing import Any

from aiokafka import errors
from aiokafka.abc import AbstractTokenProvider
from aiokafka.helpers import create_ssl_context

from streamsent.errors import StreamsentError, UsageError
from streamsent.settings import Security

_PERMISSIONS = {
    errors.TopicAuthorizationFailedError: "the Kafka topic",
    errors.GroupAuthorizationFailedError: "the consumer group",
    errors.TransactionalIdAuthorizationFailed: "the transactional id",
    errors.ClusterAuthorizationFailedError: "the cluster",
}
DENIALS: tuple[type[Exception], ...] = tuple(_PERMISSIONS)


class PermissionDenied(StreamsentError):
    def __init__(self, error: Exception) -> None:
        names = [
            name for part in error.args for name in ([part] if isinstance(part, str) else part)
        ]
        resource = " ".join([_PERMISSIONS[type(error)], ", ".join(sorted(names))]).strip()
        super().__init__(f"missing permission on {resource}: docs/security.md lists the ACLs")


class _Tokens(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, security: Security) -> None:
        self._security = security

    async def token(self) -> str:
        if self._security.token_file:
            return _read_secret(self._security.token_file)
        try:
            token = await asyncio.to_thread(self._security.token_source)  # type: ignore[arg-type]
            return str(await token if inspect.isawaitable(token) else token)
        except Exception as error:
            # Only the type is told, since the message may quote a secret.
            cause = f"the token source failed with {type(error).__name__}"
            raise errors.AuthenticationFailedError(cause) from None


def connection_options(security: Security) -> dict[str, Any]:
    """Reads the files anew, so that a new connection picks up a rotated secret."""
    options: dict[str, Any] = {"security_protocol": security.protocol}
    if security.protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(security)
    if security.mechanism:
        options["sasl_mechanism"] = security.mechanism
        options["sasl_plain_username"] = security.username
        options["sasl_oauth_token_provider"] = _Tokens(security)
    if security.password:
        options["sasl_plain_password"] = security.password.get_secret_value()
    elif security.password_file:
        options["sasl_plain_password"] = _read_secret(security.password_file)
    return options


def explain_refusal(error: Exception, security: Security) -> str:
    """Why a connection failed. aiokafka reports every cause alike, as an unreachable broker."""
    match error:
        case ssl.SSLCertVerificationError():
            reason = error.verify_message.rstrip(".")
            return f"its TLS certificate is not trusted ({reason}): check kafka.security.ca_file"
        case errors.SaslAuthenticationFailed():
            return f"authentication failed: wrong credentials for {security.mechanism}"
        case errors.AuthenticationFailedError():
            return f"authentication failed: {error.args[0]}"
        case errors.UnsupportedSaslMechanismError() | errors.IllegalSaslStateError():
            return f"it does not offer the SASL mechanism {security.mechanism}"
        case ssl.SSLError() | errors.KafkaError() | ConnectionResetError():
            suspects = ["kafka.security.protocol"]
            if security.protocol.endswith("SSL"):
                suspects.append("the TLS client certificate (cert_file)")
            return f"it closed the {security.protocol} connection: check {' and '.join(suspects)}"
        case TimeoutError():
            return "it does not answer: check kafka.bootstrap_servers and kafka.security.protocol"
        case _:
            reason = getattr(error, "strerror", None) or "connection refused"
            return f"the broker is unreachable ({reason}): check kafka.bootstrap_servers"


def _tls_context(security: Security) -> ssl.SSLContext:
    password = security.key_password
    try:
        context: ssl.SSLContext = create_ssl_context(
            cafile=security.ca_file,
            certfile=security.cert_file,
            keyfile=security.key_file,
            # Without a password, OpenSSL would prompt for one.
            password=password.get_secret_value() if password else "",
        )
    except ssl.SSLError:
        raise UsageError(
            "cannot load the TLS certificate files: they must be PEM, the key must belong to the "
            "certificate, and an encrypted key needs kafka.security.key_password"
        ) from None
    context.check_hostname = security.verify_hostname
    return context


def _read_secret(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace").strip("\r\n")
