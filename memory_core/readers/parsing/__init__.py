"""What several formats share. A format picks from these; nothing else in `readers` needs them."""
