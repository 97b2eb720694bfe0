"""Keeps what must outlast the process. Only `sql` and the modules behind it import SQLAlchemy."""
