"""The settings model and its rules. No Pulumi, and nothing that reads a cluster."""
