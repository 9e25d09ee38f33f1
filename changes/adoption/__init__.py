"""Judging a running install that Eyewall did not make. Objects are the API's plain JSON."""
