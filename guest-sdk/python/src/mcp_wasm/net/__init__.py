"""Sends what Python's HTTP clients ask for through `wasi:http`, where the host checks grants and does TLS."""
