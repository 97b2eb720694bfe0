"""Takes over a dead node's durable rooms."""
