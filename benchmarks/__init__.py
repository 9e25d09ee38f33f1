"""Speed and memory, each against a baseline from the same run. Every module here is one benchmark."""
