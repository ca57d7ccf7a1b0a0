"""From files to a searchable archive: jobs store messages, then stages derive everything else from them.

Every step is idempotent and keeps its progress in the database, so interrupted work is simply run again.
"""
