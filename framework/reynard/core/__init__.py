"""Zones, rooms, users and the rules between them. No I/O, no reactor, no wire format."""
