import asyncio
import re
import subprocess
import sys

from reynard.client import Client, connect
from support.processes import ROOT
from support.programs import requireProgram

MANUAL = (ROOT / "docs/reference/python-client.md").read_text("utf-8")
GENERATED = ROOT / "docs/reference/generated"
LIST_METHODS = """
const { Client } = await import(process.argv[1]);
for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(Client.prototype))) {
  if (value) console.log(name);
}
"""


def methodsIn(page):
    return set(re.findall(r"^### client\.(\w+)$", (GENERATED / page).read_text("utf-8"), re.M))


def test_the_python_sample_prints_what_the_manual_says_and_the_reference_has_every_attribute(serve):
    url = serve().url
    [(code, output)] = re.findall(r"```python\n(.*?)```\s+```output\n(.*?)```", MANUAL, re.S)
    code = code.replace("http://127.0.0.1:8080", url)
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (result.stdout, result.stderr) == (output, "")

    async def attributes():
        async with connect(url) as client:
            await client.login("pixel")
            return [name for each in (client, await client.joinMe()) for name in vars(each) if name[0] != "_"]

    reference = (GENERATED / "python-client.md").read_text("utf-8").partition("## MatchSeat")[0]
    assert [name for name in asyncio.run(attributes()) if f"| `{name}` |" not in reference] == []


def test_both_clients_have_the_same_methods_and_their_references_list_them():
    methods = {name for name in dir(Client) if not name.startswith("_") and callable(getattr(Client, name))}
    assert methodsIn("python-client.md") == methods

    module = (ROOT / "framework/reynard/client/reynard.js").as_uri()
    command = [requireProgram("node"), "--input-type=module", "--eval", LIST_METHODS, module]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=60).stdout
    assert set(found.split()) - {"constructor"} == methods - {"nextEvent", "nextMessage"} == methodsIn("browser-api.md")
