"""Sockets: framing, heartbeats and back-pressure."""
