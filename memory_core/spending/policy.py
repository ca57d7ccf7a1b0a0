"""The user's prices and caps. They hold for every archive, and for pages, commands and programs alike."""

from decimal import Decimal

from pydantic import BaseModel, Field, ValidationError

from memory_core.errors import ThreadbackError
from memory_core.files import write_whole
from memory_core.llm import Price
from memory_core.locations import home

_FILE = "spending.json"


class Policy(BaseModel):
    prices: dict[str, Price] = {}
    """By PROVIDER:NAME. They come before the listed prices."""
    question_usd: Decimal | None = Field(default=None, ge=0)
    day_usd: Decimal | None = Field(default=None, ge=0)


def load_policy() -> Policy:
    path = home() / _FILE
    try:
        return Policy.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Policy()
    except (OSError, ValidationError) as error:  # Going on without it would lift the caps unseen.
        raise ThreadbackError(f"The prices and caps in {path} cannot be read. Mend or delete that file.") from error


def save_policy(policy: Policy) -> None:
    write_whole(home() / _FILE, policy.model_dump_json(indent=1, exclude_none=True).encode())
