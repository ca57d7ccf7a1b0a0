"""Analytic memory, after AdaMM: observations are read from messages and images, and tables are induced from them.

A table is a pure function of the stored observations and the user's edits, so it never depends on import order.
"""
