"""Which nodes are alive, their leases, and calls between them."""
