"""The runner's end of a driver: a process that takes orders, and answers, in lines of JSON."""

import asyncio
import itertools
import json
import sys
from pathlib import Path
from subprocess import PIPE

from support.programs import requireProgram


class Driver:
    def __init__(self, process):
        self._process = process
        self._ids = itertools.count(1)
        self._answers, self._heard, self._unwritten = {}, {}, []
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, program, *arguments):
        if "/" not in program:
            program = sys.executable if program == "python" else requireProgram(program)
        pipes = {"stdin": PIPE, "stdout": PIPE, "limit": 2**24}
        return cls(await asyncio.create_subprocess_exec(program, *arguments, cwd=Path(__file__).parent, **pipes))

    async def stop(self):
        self._process.stdin.close()
        try:
            async with asyncio.timeout(30):
                assert await self._process.wait() == 0, "The driver has failed"
                await self._reader
        except TimeoutError:
            self._process.kill()
            await self._process.wait()
            raise AssertionError("The driver did not end. Has a closed client left a timer running?") from None

    def order(self, do, heard=None, **keys):
        """Gives the order's id and a future of its answer. A listener's calls are added to `heard`."""
        assert not self._reader.done(), "The driver has ended"
        id, loop = next(self._ids), asyncio.get_running_loop()
        answer = self._answers[id] = loop.create_future()
        if heard is not None:
            self._heard[id] = heard
        # Orders with no wait between them go in one write, so that no answer from a server comes between them.
        if not self._unwritten:
            loop.call_soon(self._write)
        self._unwritten.append(json.dumps({"id": id, "do": do, **keys}) + "\n")
        return id, answer

    def _write(self):
        self._process.stdin.write("".join(self._unwritten).encode())
        self._unwritten.clear()

    async def _read(self):
        try:
            async for text in self._process.stdout:
                line = json.loads(text)
                if "heard" in line:
                    self._heard[line["id"]].append(line["heard"][0] if len(line["heard"]) == 1 else line["heard"])
                elif not (answer := self._answers.pop(line["id"])).cancelled():
                    answer.set_result(line)
        finally:
            for answer in self._answers.values():
                if not answer.cancelled():
                    answer.set_result({"failed": "The driver has ended"})
