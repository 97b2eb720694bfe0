"""The server's certificate."""

import logging
import ssl
from datetime import UTC, datetime
from pathlib import Path

import attrs
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key

log = logging.getLogger("reynard.network")

_MAX_BYTES = 1024 * 1024


@attrs.frozen(kw_only=True)
class TlsOptions:
    certificate: Path
    """A PEM file with the server's certificate and then its issuers, relative to the YAML file."""
    key: Path | None = None
    """A PEM file with the private key, which has no passphrase. Without it, the key is in the certificate's file."""
    listeners: list[str] = attrs.Factory(lambda: ["http"])
    """The listeners that speak TLS, and then nothing else. Left out, all of them. SmartFoxServer clients' sockets
    cannot, so for them omit `smartfox` and `smartfox2`."""

    def __attrs_post_init__(self) -> None:
        if not self.listeners:
            raise ValueError("listeners is empty. For no TLS, leave the whole section out")

    def load(self) -> ssl.SSLContext:
        """Reads the files now. Raises `ValueError`."""
        keyFile = self.key or self.certificate
        chainText, keyText = _read(self.certificate), _read(keyFile)
        try:
            chain = x509.load_pem_x509_certificates(chainText)
        except ValueError:
            raise ValueError(f"{self.certificate} holds no certificate in PEM form") from None
        try:
            load_pem_private_key(keyText, None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise ValueError(f"{keyFile} holds no private key in PEM form, or one that has a passphrase") from None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers("@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20")
        context.set_alpn_protocols(["http/1.1", "http/1.0"])
        # Without renegotiation a write never waits for a read. A ticket's key would last as long as the process.
        context.options |= ssl.OP_NO_RENEGOTIATION | ssl.OP_NO_TICKET
        context.num_tickets = 0
        try:
            context.load_cert_chain(self.certificate, keyFile, password="")
        except OSError as error:
            cause = (getattr(error, "reason", None) or str(error)).lower().replace("_", " ")
            raise ValueError(f"the first certificate in {self.certificate} and its key do not work: {cause}") from None
        if chain[0].not_valid_after_utc < datetime.now(UTC):
            log.warning("The certificate in %s has expired, and clients will refuse it", self.certificate)
        return context


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(_MAX_BYTES)
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from None
