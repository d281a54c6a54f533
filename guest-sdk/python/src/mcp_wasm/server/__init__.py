"""The official SDK's high-level server API, with the host in place of its transports."""
