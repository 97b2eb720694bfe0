# The clients that the suite drives. A command runs in this folder; docs/contributing/conformance.md has its contract.
python:
  command: [python, drivers/driver.py]
  transports: [websocket, msgpack, tcp]
firefox:
  command: [python, drivers/firefox.py]
  needs: firefox-esr
  # It makes a page wait longer after each failed WebSocket, which adds up to half a minute there.
  skips: [unreachable]
  transports: [auto]
javascript:
  command: [node, --experimental-websocket, --no-warnings, drivers/driver.mjs]
  transports: [auto, polling]
csharp:
  command: [../../.venv-dotnet/lib/dotnet/dotnet, ../../build/csharp/bin/Tests/release/Tests.dll]
  needs: ../../build/csharp/built
  transports: [websocket]
# Unity's runtime descends from it.
csharp-mono:
  command: [env, MONO_PATH=../../build/mono, mono, ../../build/csharp/bin/Tests/release/Tests.dll]
  needs: ../../build/mono/netstandard.dll
  transports: [websocket]
