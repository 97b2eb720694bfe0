"""Wires the parts into a server, and runs it as a process."""
