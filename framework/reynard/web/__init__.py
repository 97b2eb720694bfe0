"""The pages and files that the server serves."""
