"""A Redis server of the tests' own, on a free loopback port."""

import subprocess

import redis

from .ports import HeldPort


class RedisServer:
    def __init__(self, folder, program="redis-server"):
        self._program = program
        self._folder = folder
        self._process = None
        self._held = HeldPort()
        self.port = self._held.number
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis("127.0.0.1", self.port)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        self._held.close()

    def start(self):
        """Empty, unless a test has told the one before to SAVE."""
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--dir", self._folder]
        command = [self._program, *options, "--logfile", "", "--loglevel", "notice"]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self._process.stdout), "Redis did not start"

    def stop(self):
        self.client.close()
        self._process.kill()
        self._process.communicate()

    def signal(self, number):
        self._process.send_signal(number)
