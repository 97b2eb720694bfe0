"""Who a user is: accounts, their passwords and tokens, and their profiles."""
