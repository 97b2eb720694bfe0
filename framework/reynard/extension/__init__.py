"""What authors subclass and call: base classes, decorators, the API and bots."""
