"""Reads the amounts in a sentence: which were paid, by whom, to whom, for what and when."""
