"""The notes, found by their entry point. Entry points are read once, so each server is a process of its own."""

import asyncio
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from reynard.client import Refusal, connect


@contextmanager
def serving(installedExample, folder):
    (folder / "server.yaml").write_text("zones: {town: {accounts: true, notes: {maxLength: 10}}, village: {}}")
    command = [sys.executable, "-m", "reynard", "serve", "server.yaml", "--port=0"]
    environment = {**os.environ, "PYTHONPATH": str(installedExample)}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stdout if (found := re.search(r"http://127.0.0.1:(\d+)", line)))
            yield f"ws://127.0.0.1:{port}/ws"
        finally:
            server.terminate()


def test_a_zone_turns_them_on_by_their_own_key_and_they_outlast_a_restart(installedExample, tmp_path):
    async def write(url):
        async with connect(url) as ada, connect(url) as villager:
            await ada.register("town", "Ada", "a long password")
            await ada.request("setNote", {"text": "Buy milk"})
            with pytest.raises(Refusal, match="tooLong"):
                await ada.request("setNote", {"text": "Far too long a note"})
            await villager.login("village")
            with pytest.raises(Refusal, match="This zone has no notes"):
                await villager.request("getNote")

    async def read(url):
        async with connect(url) as ada:
            await ada.login("town", "Ada", password="a long password")
            return await ada.request("getNote")

    with serving(installedExample, tmp_path) as url:
        asyncio.run(write(url))
    with serving(installedExample, tmp_path) as url:
        assert asyncio.run(read(url)) == "Buy milk"
