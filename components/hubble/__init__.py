"""Hubble Relay, and the certificates with which it and the agents recognise each other."""
