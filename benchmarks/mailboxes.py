"""Imports an invented mbox until it is searchable, and reports the time and the most memory used."""

import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from PIL import Image

from benchmarks.corpus import invent_messages
from benchmarks.importing import peak_megabytes, timed

PHOTO_PIXELS, SCAN_PIXELS = (4000, 3000), (1240, 1750)
# The share of mails that have each. Together they are most of the bytes.
PHOTOS, SCANS, DOCUMENTS, VIDEOS = 0.01, 0.03, 0.03, 0.001
LARGEST_ATTACHMENT = 25 * 10**6


def picture(rng: random.Random, size: tuple[int, int], format: str) -> bytes:
    """Blurred noise, which compresses about as a photo does."""
    small = (size[0] // 8, size[1] // 8)
    image = Image.frombytes("RGB", small, rng.randbytes(3 * small[0] * small[1])).resize(size)
    image.save(saved := BytesIO(), format, quality=60)
    return saved.getvalue()


def invent_mails(rng: random.Random) -> Iterator[EmailMessage]:
    """Threads in text and HTML, where each reply quotes all that came before it."""
    messages = invent_messages(sys.maxsize)
    photo, scan = picture(rng, PHOTO_PIXELS, "JPEG"), picture(rng, SCAN_PIXELS, "PDF")
    for thread in count():
        ids, quoted, subject = list[str](), "", next(messages)["text"].partition("\n")[0][:50]
        for number in range(rng.choice((1, 1, 1, 2, 3, 8))):
            parts, mail = list(islice(messages, rng.randint(2, 10))), EmailMessage()
            name, sent = parts[0]["speaker"], datetime.fromisoformat(parts[0]["time"]).replace(tzinfo=UTC)
            mail["From"], mail["To"] = f"{name} <{name.replace(' ', '.')}@example.org>", "desk@example.org"
            mail["Subject"], mail["Date"] = "Re: " * bool(ids) + subject, format_datetime(sent)
            if ids:
                mail["References"] = " ".join(ids)
            ids.append(f"<{thread}.{number}@example.org>")
            mail["Message-ID"] = ids[-1]
            text = "\n\n".join([*(part["text"] for part in parts), f"-- \n{name}", quoted])
            quoted = f"On {sent:%d %b %Y at %H:%M}, {name} wrote:\n> " + text.replace("\n", "\n> ")
            mail.set_content(text)
            mail.add_alternative("".join(f"<div>{escape(line)}</div>" for line in text.split("\n")), subtype="html")
            own = ids[-1].encode()  # No two files are alike, so each is stored.
            if rng.random() < PHOTOS:
                mail.add_attachment(photo + own, "image", "jpeg", filename="photo.jpg")
            if rng.random() < SCANS:
                mail.add_attachment(scan + b"\n%" + own, "application", "pdf", filename="scan.pdf")
            if rng.random() < DOCUMENTS:
                mail.add_attachment(rng.randbytes(rng.randint(10**4, 10**6)), "application", "zip", filename="a.zip")
            if rng.random() < VIDEOS or not (thread or number):
                size = rng.randint(10**6, LARGEST_ATTACHMENT) if thread else LARGEST_ATTACHMENT
                mail.add_attachment(rng.randbytes(size), "video", "mp4", filename="clip.mp4")
            yield mail


def write_mailbox(path: Path, megabytes: int) -> int:
    """Returns the number of mails."""
    mails, written = invent_mails(random.Random(0)), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            file.write(
                b"From - Thu Jan  1 00:00:00 2026\n" + bytes(next(mails)).replace(b"\nFrom ", b"\n>From ") + b"\n"
            )
            written += 1
    return written


@click.command(help=__doc__)
@click.option("--megabytes", type=click.IntRange(min=1), default=1000, show_default=True)
def main(megabytes: int) -> None:
    with TemporaryDirectory() as folder:
        mailbox, archive = Path(folder, "mail.mbox"), Path(folder, "archive")
        mails = write_mailbox(mailbox, megabytes)
        command = [Path(sys.executable).with_name("threadback"), "ingest", "--quick", "--archive", archive, mailbox]
        wall, _ = timed(lambda: subprocess.run(list(map(str, command)), check=True))
    cpu, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), peak_megabytes(resource.RUSAGE_CHILDREN)
    click.echo(f"An mbox of {megabytes:,} MB and {mails:,} mails: searchable in {wall:.0f} s ({cpu:.0f} s of CPU)")
    click.echo(f"Peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main()
