import shutil

import psycopg
import pytest

from reynard.store.postgresql import PostgresqlStore
from support.ports import HeldPort
from support.postgres import Postgres


@pytest.fixture
def url(certificates, tmp_path):
    with Postgres() as server:
        port = (held := HeldPort()).number
        for name in certificates.keys.values():
            shutil.copyfile(tmp_path / name, copy := server.folder / name)
            shutil.chown(copy, server.folder.stat().st_uid)
            copy.chmod(0o600)
        with (server.folder / "data/postgresql.conf").open("a") as file:
            file.write(f"listen_addresses = '127.0.0.1'\nport = {port}\nssl = on\n")
            file.write("ssl_cert_file = '../chain.pem'\nssl_key_file = '../key.pem'\n")
        server.stop(), held.close(), server.start()
        yield f"postgresql://reynard@127.0.0.1:{port}/postgres"


def test_the_store_keeps_tls_where_the_home_folder_is_closed(url, tmp_path, monkeypatch):
    # Unlike a mode, a link to itself keeps root out too.
    (home := tmp_path / "home").symlink_to(home)
    monkeypatch.setenv("HOME", str(home))
    with psycopg.connect(url) as plain:
        assert not plain.pgconn.ssl_in_use
    with PostgresqlStore.makeBackend(url, patience=5).connect(claim=False) as connection:
        assert connection.connection.driver_connection.pgconn.ssl_in_use
