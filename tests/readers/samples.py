"""Small invented exports, and a way to read them to the end."""

import io
import json
import zipfile
from dataclasses import dataclass

from PIL import Image

from memory_core.readers import Account, ReadOptions, UnreadableFile, read


@dataclass
class Result:
    path: str
    format: str | None
    messages: list
    images: list
    """Each attached image's name and bytes (None when missing)."""
    account: Account
    error: str | None

    @property
    def skipped(self):
        return self.account.skipped

    @property
    def notes(self):
        return self.account.notes

    @property
    def guesses(self):
        return self.account.guesses

    @property
    def texts(self):
        return [message.text for message in self.messages]

    @property
    def times(self):
        return [message.time and message.time.isoformat() for message in self.messages]


def read_all(*paths, **options):
    results = []
    for reading in read(paths, ReadOptions(**options)):
        messages, images, error = [], [], None
        try:
            for message in reading.messages:
                messages.append(message)
                images += [(image.name, image.load and image.load()) for image in message.images]
        except UnreadableFile as unreadable:
            error = str(unreadable)
        results.append(Result(reading.path, reading.format, messages, images, reading.account, error))
    return results


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_one(path, content, **options):
    [result] = read_all(write(path, content), **options)
    return result


def picture(colour="red", format="PNG", **save):
    buffer = io.BytesIO()
    Image.new("RGB", (16, 8), colour).save(buffer, format, **save)
    return buffer.getvalue()


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def turn(role, *parts, time=1741000000, content_type="text", **fields):
    content = {"content_type": content_type, "parts": list(parts)}
    return {"author": {"role": role}, "create_time": time, "content": content, **fields}


def conversation(*turns, id="c1"):
    mapping = {"n0": {"message": None, "parent": None}}
    mapping |= {f"n{n}": {"message": message, "parent": f"n{n - 1}"} for n, message in enumerate(turns, 1)}
    return {"id": id, "title": "Bike repair", "current_node": f"n{len(turns)}", "mapping": mapping}


def image_part(asset):
    return {"content_type": "image_asset_pointer", "asset_pointer": f"sediment://{asset}"}
