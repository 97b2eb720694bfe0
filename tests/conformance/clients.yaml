# The clients that the suite drives. A command runs in this folder; docs/contributing/conformance.md has its contract.
python:
  command: [python, drivers/driver.py]
  transports: [websocket, msgpack, tcp]
javascript:
  command: [node, --experimental-websocket, --no-warnings, drivers/driver.mjs]
  transports: [auto, polling]
