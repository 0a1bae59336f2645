"""Modules that MUSE sends to the kernel as text, so that the kernel needs nothing installed."""
