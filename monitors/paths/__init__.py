"""The detectors' probes of each other, which find a node that is cut off, a broken pair and a wrong MTU."""
