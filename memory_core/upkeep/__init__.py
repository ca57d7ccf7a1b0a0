"""Looking after an archive: forgetting, checking, rebuilding, and moving it as one file."""
