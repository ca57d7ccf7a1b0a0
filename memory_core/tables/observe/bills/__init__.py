"""Receipts, invoices, hotel bills, tickets and orders, from any country."""

from memory_core.tables.observe.bills.reading import read_bills

__all__ = ["read_bills"]
