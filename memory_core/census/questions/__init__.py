"""Reads a question about the messages themselves into a `Query` or, where only a model could tell, into a scan.

As for induced tables, every word must be accounted for.
"""

from memory_core.census.questions.interpreting import CensusReading, is_about_messages, read_question

__all__ = ["CensusReading", "is_about_messages", "read_question"]
