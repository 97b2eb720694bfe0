"""A certificate for a test's own server, and a client that trusts it."""

import ssl

import trustme


class Certificates:
    def __init__(self, folder):
        self._folder = folder
        self.keys = {"certificate": "chain.pem", "key": "key.pem"}
        self.renew()

    def renew(self):
        """From a new authority and through an intermediate, so only a client with the new `context` accepts it."""
        authority = trustme.CA()
        issued = authority.create_child_ca().issue_cert("127.0.0.1")
        (self._folder / "chain.pem").write_bytes(b"".join(each.bytes() for each in issued.cert_chain_pems))
        issued.private_key_pem.write_to_path(self._folder / "key.pem")
        authority.cert_pem.write_to_path(self._folder / "authority.pem")
        self.context = ssl.create_default_context(cafile=self._folder / "authority.pem")
        # As browsers and curl do.
        self.context.set_alpn_protocols(["h2", "http/1.1"])

    def secure(self, plain):
        return self.context.wrap_socket(plain, server_hostname="127.0.0.1")
