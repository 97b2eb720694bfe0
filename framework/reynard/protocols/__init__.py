"""Bytes to core requests, and notices to bytes."""
