"""The few behaviours that stand-ins cannot show. The first run downloads and converts the search models."""

import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image

from memory_core import Memory
from memory_core.encoders import Encoders
from memory_core.encoders.text import ENGLISH_MODEL, RERANKER_MODEL
from memory_core.pictures import open_picture
from tests.archives import FLAT, screenshot, write_chat


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "HEIF"])
def test_ocr_reads_each_image_format(format):
    pieces = Encoders().ocr(open_picture(screenshot("Total 412.75", format=format)))
    assert "412.75" in " ".join(piece.text for piece in pieces)


def test_a_long_screenshot_is_read_once_through_and_a_blank_one_gives_nothing():
    page = Image.new("RGB", (640, 4200), "white")
    tops = [40, 1760, 1870, 1950, 4080]
    for top in tops:
        page.paste(Image.open(BytesIO(screenshot(f"Row {top}"))).crop((0, 15, 640, 65)), (0, top))
    pieces = Encoders().ocr(page)
    assert [piece.text.replace(" ", "") for piece in pieces] == [f"Row{top}" for top in tops]
    assert all(abs(piece.box[1] - top) < 25 for piece, top in zip(pieces, tops, strict=True))
    assert Encoders().ocr(Image.new("RGB", (1, 1))) == []


@pytest.mark.usefixtures("search_models")
def test_meaning_finds_what_words_cannot_and_an_unrelated_question_is_not_found(tmp_path):
    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", FLAT))
        assert "greyhound" in memory.ask("Who got a dog?").evidence[0].text
        assert memory.ask("Who fixed the boiler?").statements[0].words == "Yusuf"
        assert not memory.ask("Which opera premiered in Vienna?").found


@pytest.mark.usefixtures("search_models")
def test_the_search_models_agree_with_plain_sentence_transformers():
    from sentence_transformers import CrossEncoder, SentenceTransformer

    question, texts = "Who got a dog?", [text for _, _, text in FLAT]
    plain, ours = SentenceTransformer(ENGLISH_MODEL), Encoders().text(ENGLISH_MODEL)
    for prefix, encode in (("query: ", ours.queries), ("passage: ", ours.passages)):
        expected = plain.encode([prefix + text for text in texts], normalize_embeddings=True)
        assert (expected * encode(texts)).sum(axis=1).min() > 0.997
    expected = CrossEncoder(RERANKER_MODEL).predict([(question, text) for text in texts], activation_fn=lambda x: x)
    assert Encoders().reranker()(question, texts) == pytest.approx(expected, abs=0.3)


@pytest.mark.usefixtures("search_models")
def test_on_a_cpu_the_search_models_run_without_torch():
    script = """
import sys
from memory_core.encoders import text
text.choose_device = lambda: "cpu"
text.load_text_encoder(text.ENGLISH_MODEL).queries(["Who got a dog?"])
text.load_reranker()("Who got a dog?", ["I did."])
from memory_core.encoders import reader
reader.choose_device = text.choose_device
reader.load_reader()("Who got a dog?", [reader.Excerpt("Noor did.", ((0, 9),))])
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "onnxruntime" in loaded
    assert not {"torch", "transformers"} & set(loaded)


@pytest.mark.usefixtures("search_models")
def test_the_reader_has_learnt_how_chat_tells_things(tmp_path):
    turns = [
        ("2025-03-03T09:00", "Ana", "who has the spare key"),
        ("2025-03-03T09:02", "Ben", "me, it's on my bike lock"),
        ("2025-03-10T18:00", "Ana", "window cleaner came. wanted 40 but took 35 cash"),
        ("2025-03-20T12:00", "Ben", "passed my driving test!!"),
        ("2025-03-24T10:00", "Mum", "My appointment is next Tuesday."),
        ("2025-03-28T12:00", "Ana", "Reminder that I'm away next month from the 6th to the 17th"),
    ]
    with Memory(tmp_path / "archive") as memory:
        memory.ingest(write_chat(tmp_path / "chat.jsonl", turns))

        def words(question):
            return [statement.words for statement in memory.ask(question).statements[:1]]

        assert words("Who has the spare key?") == ["Ben"]
        assert words("How much did the window cleaner take in the end?")[0].startswith("35")
        assert words("When did Ben pass his driving test?") == ["Said on 20 March 2025"]
        assert words("When is Ana away?") == ["6 April to 17 April 2025"]
        assert words("Mum said her appointment was next Tuesday. When is that?") == ["1 April 2025"]
        assert words("What is the window cleaner called?") == []
