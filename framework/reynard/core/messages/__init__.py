"""What clients are told, and how it is kept and held back on its way to them."""
