"""A JupyterHub service that holds an organisation's keys, and keeps each user to a token quota."""
