"""Several nodes that serve one set of zones. Each part extends its single-server counterpart."""
