"""Several nodes that serve one set of zones. `server` and `zone` plug its parts into those of a single server."""
