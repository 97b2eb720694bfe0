"""WebSocket, TCP and HTTP polling: framing, heartbeats and back-pressure."""
