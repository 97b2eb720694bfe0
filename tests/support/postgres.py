"""A PostgreSQL server of the tests' own, which listens only on a socket in a private folder."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from .programs import requireProgram


class Postgres:
    def __init__(self, primary=None):
        """With `primary`, a standby of that server."""
        self._primary = primary
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), key=lambda path: float(path.parts[-3]))
        self._programs = Path(requireProgram("pg_ctl", *map(str, reversed(debian)))).resolve().parent
        # pytest's folders are closed to other users, and their paths can be too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="reynard-pg-"))
        self._data = self.folder / "data"
        self._names = (f"test{number}" for number in itertools.count())
        self._account = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)

    def __enter__(self):
        try:
            if self._primary is None:
                self._run("initdb", "--username=reynard", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C")
            else:
                source = f"--dbname={self._primary._url('postgres')}"
                self._run("pg_basebackup", source, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
            with (self._data / "postgresql.conf").open("a") as file:
                file.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\nport = 5432\n")
                file.write("fsync = off\nshared_buffers = 16MB\n")
            self.start()
            if self._primary is not None:
                self._primary._awaitStandby()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def start(self):
        if not self._isRunning():
            self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log")

    def stop(self, mode="immediate"):
        """As in a crash: connections are cut, and the next start recovers. With `fast`, a standby gets all first."""
        if self._isRunning():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def promote(self):
        self._run("pg_ctl", "promote", "--wait")

    def newDatabase(self, options=""):
        """The URL of an empty database."""
        name = next(self._names)
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self._url(name)

    def _awaitStandby(self):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            while not connection.execute("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'").fetchone():
                pass

    def _url(self, database):
        return f"postgresql://reynard@/{database}?host={self.folder}&port=5432"

    def _isRunning(self):
        return (self._data / "postmaster.pid").exists()

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._data, *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, **self._account)
        assert result.returncode == 0, result.stdout + result.stderr
