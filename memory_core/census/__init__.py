"""Work that reads every message in scope, where a search reads the best few: filters, counts, matches and labels."""
