"""Taking over a running install: what is there, and the one write to each object that hands it to Pulumi."""
