"""The service-map monitor's objects."""
