"""Keys and certificates that live in Pulumi state. Only the provider's process and a takeover load `cryptography`."""
