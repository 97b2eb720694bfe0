"""The server's certificate."""

import logging
from datetime import UTC, datetime
from pathlib import Path

import attrs
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from OpenSSL import SSL, crypto
from twisted.internet.ssl import CertificateOptions

log = logging.getLogger("reynard.network")

# Browsers and curl offer protocols by ALPN, and Twisted fails the handshake if it may choose none of them.
PROTOCOLS = [b"http/1.1", b"http/1.0"]
_MAX_BYTES = 1024 * 1024


@attrs.frozen(kw_only=True)
class TlsOptions:
    certificate: Path
    key: Path | None = None
    listeners: list[str] = attrs.Factory(lambda: ["http"])

    def __attrs_post_init__(self) -> None:
        if not self.listeners:
            raise ValueError("listeners is empty. For no TLS, leave the whole section out")

    def load(self) -> CertificateOptions:
        """Reads the files now. Raises `ValueError`."""
        keyFile = self.key or self.certificate
        chainText, keyText = _read(self.certificate), _read(keyFile)
        try:
            chain = x509.load_pem_x509_certificates(chainText)
        except ValueError:
            raise ValueError(f"{self.certificate} holds no certificate in PEM form") from None
        try:
            key = crypto.PKey.from_cryptography_key(load_pem_private_key(keyText, None))  # type: ignore[arg-type]
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise ValueError(f"{keyFile} holds no private key in PEM form, or one that has a passphrase") from None
        own, *issuers = map(crypto.X509.from_cryptography, chain)
        options = CertificateOptions(
            privateKey=key, certificate=own, extraCertChain=issuers, acceptableProtocols=PROTOCOLS
        )
        try:
            options.getContext()
        except SSL.Error as error:
            cause = error.args[0][0][-1]
            raise ValueError(f"the first certificate in {self.certificate} and its key do not work: {cause}") from None
        if chain[0].not_valid_after_utc < datetime.now(UTC):
            log.warning("The certificate in %s has expired, and clients will refuse it", self.certificate)
        return options


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(_MAX_BYTES)
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from None
