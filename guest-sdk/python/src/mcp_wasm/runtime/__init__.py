"""Runs a script inside the sandbox: loading, the event loop, waiting calls, and errors."""
