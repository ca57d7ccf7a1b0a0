"""What model calls may cost and did cost: prices, caps and the ledger."""

from memory_core.spending.meter import Meter, Reservation
from memory_core.spending.purse import Cap, CapReached, Charge, Purse

__all__ = ["Cap", "CapReached", "Charge", "Meter", "Purse", "Reservation"]
