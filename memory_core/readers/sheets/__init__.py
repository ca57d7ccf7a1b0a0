"""Chats kept as tables, whether the rows come from CSV, a workbook or flat JSON objects.

`header` finds where a table starts, `layout` gives its columns their roles, and `messages` reads its rows.
"""
