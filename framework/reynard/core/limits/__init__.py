"""The limits of a server, and the counting that enforces them for each client and address."""
