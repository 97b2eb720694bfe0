"""Carries out the conformance suite's orders on the Python client. See docs/contributing/conformance.md."""

import asyncio
import inspect
import json
import sys
import traceback

import msgspec

from reynard.client import Client, Refusal, Room, connect

objects, unsubscribes = [], {}


def encode(value):
    if isinstance(value, Client | Room):
        if value not in objects:
            objects.append(value)
        return {"$object": objects.index(value)}
    if isinstance(value, Refusal):
        return {"code": value.code, "message": value.message}
    return msgspec.structs.asdict(value)


def decode(value):
    return objects[value["$object"]] if "$object" in value else value


def write(**line):
    print(json.dumps(line, default=encode), flush=True)


def carryOut(order):
    match order:
        case {"do": "connect", "url": url, "transport": transport, "options": options}:
            return connect(url, msgpack=transport == "msgpack", **options)
        case {"do": "get", "target": target, "name": name}:
            return getattr(target, name)
        case {"do": "call", "target": target, "name": name, "args": args, "options": options}:
            return getattr(target, name)(*args, **options or {})
        case {"do": "listen", "id": id, "target": target, "name": name, "args": args, "read": read}:
            unsubscribes[id] = getattr(target, name)(
                *args, lambda *heard: write(id=id, heard=[getattr(read["target"], read["name"])] if read else heard)
            )
        case {"do": "unlisten", "listener": listener}:
            unsubscribes[listener]()
    return None


async def answer(order):
    try:
        result = carryOut(order)
        write(id=order["id"], ok=await result if inspect.isawaitable(result) else result)
    except Refusal as refusal:
        write(id=order["id"], refused=refusal)
    except Exception:
        write(id=order["id"], failed=traceback.format_exc())


async def main():
    lines = asyncio.StreamReader(limit=2**24)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    async with asyncio.TaskGroup() as tasks:
        async for line in lines:
            tasks.create_task(answer(json.loads(line, object_hook=decode)))
    assert asyncio.all_tasks() == {asyncio.current_task()}, "A closed client has left a task behind"


asyncio.run(main())
