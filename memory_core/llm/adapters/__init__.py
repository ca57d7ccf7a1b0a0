"""One module per wire format. Only these import the vendors' SDKs."""
