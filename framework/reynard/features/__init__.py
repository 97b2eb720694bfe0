"""What most online games need. Each is switched on in a zone's YAML, and builds on the core and the store."""
