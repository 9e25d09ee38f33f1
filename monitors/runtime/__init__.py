"""What both monitors stand on. It needs only the standard library and prometheus-client."""
