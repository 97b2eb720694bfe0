"""Plays a scenario's steps on one client and transport.

A scenario runs on every transport at once, unless it or one of its steps lists some in `only` or `except`. Each run
has its own proxy, and its own copy of a zone of games/server.yaml. A file of scenarios has these keys:

    zone       The zone to copy.
    scenarios  Each one's `steps`, by its name.
    nodes      For a cluster, its nodes by name, each with `tcp` and `isReachable`, which default to true. A scenario
               may have more `nodes` of its own. Without them there is one server, named `server`.
    admin      The name of an admin's account, whose password is `password`.

A step's first key says what it does, and `STEP_KEYS` has its other keys. `as` gives its result a name.

    connect: NAME          Connects a client, `to` a node, and with `via: proxy` through the proxy.
    enter: NAME            Connects, logs in with the name capitalized, and gives the room of `joinMe`.
    call: PATH             Calls a method. It must succeed, unless `refused` has a code or a whole refusal. With
                           `orHeard`, that listener may hear the refusal instead. `repeat` calls until the check passes.
    start: PATH            Calls without waiting.
    finish: NAME           Waits for a call that was started.
    listen: PATH           Its name is the list of what has been heard. A lone argument stands for itself.
    unlisten: NAME         Unsubscribes.
    keep: PATH             Keeps the present value.
    expect: {PATH: VALUE}  Checks now.
    until: {PATH: VALUE}   Waits until all of them hold.
    proxy: ACTION          A method of support/proxy.py: cut, cutAt, block, unblock, lose, blackHole or swallowFrames.
    server: ACTION         stop, kill, start, freeze, thaw or drain, once every run has come to this step.

A path is a name and then properties, keys or indexes, with dots between. `*` goes through every item, as in
`room.users.*.name`. `zone` is the name of the run's zone, and a node's name has its `pid`. In a value:

    $PATH                     The value there. Within a text, a key or a path, write $(PATH).
    {$json: VALUE}            That value as JSON text.
    {$repeat: [TEXT, COUNT]}  A long text.
    {name: Ada, ...}          An object with at least these keys. All else must be equal, and true is not 1.
    {$not: VALUE}             Any value that does not match.
    {$atLeast: NUMBER}        Any number from there up.
"""

import asyncio
import json
import os
import re
from contextlib import ExitStack
from types import SimpleNamespace

from conformance.matching import matches
from support.proxy import Proxy

STEP_SECONDS = float(os.environ.get("CONFORMANCE_STEP_SECONDS", 30))
_CHECKS = {"as", "gives", "refused", "orHeard"}
_CONNECTING = {"to", "via", "path", "options"}
STEP_KEYS = {
    "connect": _CONNECTING | {"refused"},
    "enter": _CONNECTING | {"as"},
    "call": _CHECKS | {"args", "options", "repeat"},
    "start": {"args", "options", "as"},
    "finish": _CHECKS,
    "listen": {"args", "read", "as"},
    "unlisten": set(),
    "keep": {"as"},
    "expect": set(),
    "until": set(),
    "proxy": {"args"},
    "server": {"node"},
}


def appliesTo(transport, keys):
    return transport in keys.get("only", [transport]) and transport not in keys.get("except", [])


class Together:
    """A scenario's runs share their servers, so a step that strikes one waits for every run that has not ended."""

    def __init__(self, count):
        self._count, self._waiting = count, []

    async def do(self, action):
        self._waiting.append((action, done := asyncio.get_running_loop().create_future()))
        await self._release()
        await done

    async def leave(self):
        self._count -= 1
        await self._release()

    async def _release(self):
        if self._waiting and len(self._waiting) == self._count:
            waiting, self._waiting = self._waiting, []
            outcome = asyncio.ensure_future(asyncio.to_thread(waiting[0][0]))
            await asyncio.wait([outcome])
            for _, done in waiting:
                done.set_exception(outcome.exception()) if outcome.exception() else done.set_result(None)


class Run:
    def __init__(self, driver, transport, zone, servers, together):
        self._driver, self._transport, self._servers, self._together = driver, transport, servers, together
        self._names = {"zone": zone} | {name: {"pid": each.process.pid} for name, each in servers.byName.items()}
        self._clients, self._listeners = [], {}
        self._network, self._proxies = None, ExitStack()
        self._mismatch = None

    async def play(self, steps):
        """Gives what went wrong, or None."""
        try:
            for number, step in enumerate(steps, 1):
                if appliesTo(self._transport, step):
                    try:
                        await self._take(step)
                    except (AssertionError, TimeoutError) as error:
                        cause = str(error) or self._mismatch or "Nothing came."
                        return f"step {number}, {json.dumps(step, ensure_ascii=False)[:300]}\n    {cause}"
        finally:
            await self._together.leave()

    async def end(self):
        with self._proxies:
            closings = [self._ask("call", target=each, name="close", args=[], options=None) for each in self._clients]
            await asyncio.wait_for(asyncio.gather(*closings), STEP_SECONDS)

    async def _take(self, step):
        verb = next(iter(step))
        self._mismatch = None
        # The wait for the other runs is bounded by their own steps.
        async with asyncio.timeout(None if verb == "server" else STEP_SECONDS):
            await getattr(self, f"_{verb}")(step[verb], step)

    async def _connect(self, name, step):
        server = self._servers.byName[step.get("to", "server")]
        scheme, port = ("tcp", server.tcpPort) if self._transport == "tcp" and server.tcpPort else ("http", server.port)
        if step.get("via") == "proxy":
            self._network = self._network or self._proxies.enter_context(Proxy(SimpleNamespace(port=port)))
            port = self._network.port
        url = f"{scheme}://127.0.0.1:{port}{step.get('path', '')}"
        answer = await self._ask("connect", url=url, transport=self._transport, options=step.get("options", {}))
        if "ok" in answer:
            self._clients.append(answer["ok"])
        await self._check(answer, step | {"as": name})

    async def _enter(self, name, step):
        await self._connect(name, step)
        await self._call(f"{name}.login", {"args": ["$zone", name.capitalize()]})
        await self._call(f"{name}.joinMe", {"as": step.get("as")})

    async def _call(self, path, step):
        async def attempt():
            await self._check(await (await self._begin(path, step)), step)

        await (self._repeat(attempt) if step.get("repeat") else attempt())

    async def _start(self, path, step):
        self._names[step["as"]] = await self._begin(path, step)

    async def _finish(self, name, step):
        await self._check(await self._names.pop(name), step)

    async def _listen(self, path, step):
        heard = self._names[step["as"]] = []
        read = await self._member(step["read"]) if "read" in step else None
        keys = await self._member(path) | {"args": step.get("args", []), "read": read}
        self._listeners[step["as"]], answer = self._driver.order("listen", heard, **keys)
        await self._check(await answer, {})

    async def _unlisten(self, name, step):
        await self._check(await self._ask("unlisten", listener=self._listeners[name]), {})

    async def _keep(self, path, step):
        self._names[step["as"]] = await self._find(path)

    async def _expect(self, values, step):
        for path, expected in values.items():
            await self._compare(path, await self._find(path), expected)

    async def _until(self, values, step):
        await self._repeat(lambda: self._expect(values, step))

    async def _proxy(self, action, step):
        await self._catchUp()
        getattr(self._network, action)(*step.get("args", []))

    async def _server(self, action, step):
        await asyncio.wait_for(self._catchUp(), STEP_SECONDS)
        await self._together.do(lambda: self._servers.act(action, step.get("node", "server")))

    async def _catchUp(self):
        """Orders begin in turn, so the earlier ones have begun once this one is answered."""
        if self._clients:
            await self._ask("get", target=self._clients[0], name="status")

    async def _repeat(self, attempt):
        pause = 0.005
        while True:
            try:
                return await attempt()
            except AssertionError as error:
                self._mismatch = str(error)
            await asyncio.sleep(pause := min(pause * 1.5, 0.1))

    def _ask(self, do, **keys):
        return self._driver.order(do, **keys)[1]

    async def _begin(self, path, step):
        args, options = await self._fill(step.get("args", [])), await self._fill(step.get("options"))
        return self._ask("call", **await self._member(path), args=args, options=options)

    async def _check(self, answer, step):
        assert "failed" not in answer, answer["failed"]
        if "refused" not in step:
            assert "ok" in answer, f"It was refused: {answer['refused']}"
            self._names[step.get("as")] = answer["ok"]
            if "gives" in step:
                await self._compare("The result", answer["ok"], step["gives"])
            return
        refusal = step["refused"] if isinstance(step["refused"], dict) else {"code": step["refused"], "...": None}
        if "ok" in answer and "orHeard" in step:
            await self._until({f"{step['orHeard']}.-1": refusal}, {})
        else:
            assert "refused" in answer, f"It was not refused, and gave {answer['ok']}"
            await self._compare("The refusal", answer["refused"], refusal)

    async def _compare(self, what, actual, expected):
        expected = await self._fill(expected)
        assert matches(actual, expected), f"{what} is {actual!r:.1000}, not {expected!r:.1000}"

    async def _member(self, path):
        target, _, name = path.rpartition(".")
        return {"target": await self._find(target), "name": name}

    async def _find(self, path):
        name, *keys = (await self._fillText(path)).split(".")
        return await self._follow(self._names[name], keys)

    async def _follow(self, value, keys):
        if not keys or value is None:
            return value
        key, *rest = keys
        if isinstance(value, dict) and "$object" in value:
            answer = await self._ask("get", target=value, name=key)
            assert "ok" in answer, answer
            return await self._follow(answer["ok"], rest)
        if key == "*":
            return [await self._follow(each, rest) for each in (value.values() if isinstance(value, dict) else value)]
        if isinstance(value, list):
            return await self._follow(value[int(key)] if -len(value) <= int(key) < len(value) else None, rest)
        return await self._follow(value.get(key), rest)

    async def _fill(self, value):
        if isinstance(value, dict):
            if "$repeat" in value:
                return value["$repeat"][0] * value["$repeat"][1]
            if "$json" in value:
                return json.dumps(await self._fill(value["$json"]))
            return {await self._fillText(key): await self._fill(each) for key, each in value.items()}
        if isinstance(value, list):
            return [await self._fill(each) for each in value]
        if not isinstance(value, str):
            return value
        return await self._find(value[1:]) if re.match(r"\$\w", value) else await self._fillText(value)

    async def _fillText(self, text):
        for path in re.findall(r"\$\((.*?)\)", text):
            text = text.replace(f"$({path})", str(await self._find(path)))
        return text
