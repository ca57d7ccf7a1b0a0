"""Measures OCR's CPU time beside that of RapidOCR as it comes, or whether turned pictures are set upright.

    OMP_NUM_THREADS=1 python benchmarks/ocr.py FOLDER... [--every N] [--turned]

The folders hold images and PDFs. `observations.py` measures whether what is read is right.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image

from memory_core.encoders.devices import cpu_threads
from memory_core.encoders.ocr import read_text
from memory_core.ingest.image_text import lay_out
from memory_core.pdfs import count_pages, is_pdf
from memory_core.pictures import SUFFIXES, open_picture

SAME_TEXT = 0.95


def pictures_in(folder: Path, every: int) -> Iterator[tuple[str, Image.Image]]:
    for path in sorted(path for path in folder.iterdir() if path.suffix.lower() in (*SUFFIXES, ".pdf"))[::every]:
        data = path.read_bytes()
        for page in range(count_pages(data) if is_pdf(data) else 1):
            yield path.name, open_picture(data, page)


def measure_time(folders: list[Path], every: int) -> None:
    from rapidocr import RapidOCR

    options = {"Global.use_cls": False, "EngineConfig.onnxruntime.intra_op_num_threads": cpu_threads()}
    stock = RapidOCR(params=options | {"Global.log_level": "error"})
    readers: dict[str, Callable[[Image.Image], object]] = {"stock": stock, "ours": read_text}
    for read in readers.values():  # Loads the models.
        read(next(pictures_in(folders[0], every))[1])
    for folder in folders:
        seconds, count = dict.fromkeys(readers, 0.0), 0
        for _, picture in pictures_in(folder, every):
            count += 1
            for name, read in readers.items():  # In turns, so that both meet the same load on the machine.
                started = time.process_time()
                read(picture)
                seconds[name] += time.process_time() - started
        each = ", ".join(f"{name} {total / count:.2f} s" for name, total in seconds.items())
        print(f"{folder.name}: {count} pictures; {each}; {seconds['stock'] / seconds['ours']:.2f} times as fast")


def turned(picture: Image.Image) -> Iterator[tuple[str, Image.Image]]:
    for angle in (90, 180, 270):
        yield f"{angle} degrees", picture.rotate(angle, expand=True)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture.rotate(90, expand=True).save(data := BytesIO(), "PNG", exif=exif)
    yield "EXIF", open_picture(data.getvalue())


def measure_turning(folders: list[Path], every: int) -> None:
    outcomes = []
    for name, picture in (one for folder in folders for one in pictures_in(folder, every)):
        upright = lay_out(read_text(picture))[0]
        for how, other in turned(picture):
            likeness = SequenceMatcher(None, upright, lay_out(read_text(other))[0], autojunk=False).ratio()
            outcomes.append(likeness >= SAME_TEXT)
            if not outcomes[-1]:
                print(f"{name}, {how}: {likeness:.0%} of the text is the same")
    print(f"{sum(outcomes)} of {len(outcomes)} turned pictures give the text of the upright one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="takes every Nth file, by name")
    parser.add_argument("--turned", action="store_true")
    options = parser.parse_args()
    (measure_turning if options.turned else measure_time)(options.folders, options.every)


if __name__ == "__main__":
    main()
