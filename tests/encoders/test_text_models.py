"""The real conversion and runtimes, on a tiny model with untrained weights."""

import errno
import json
import os
import shutil
import string
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import numpy as np
import pytest

from memory_core.encoders import ModelUnavailable, conversion, hub, quantised, text, torch_model
from memory_core.encoders.downloads import Download
from memory_core.encoders.pieces import fitting_pieces
from memory_core.encoders.quantised import GRAPH, REFUSAL, QuantisedModel
from memory_core.encoders.text import load_text_encoder
from memory_core.encoders.torch_model import TorchModel

TEXTS = ["the boiler is fixed", "", "a very long story " * 50, "OK", "駅で 😀"]


def save_tiny_model(folder, *, dense=False):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(0)
    letters = string.ascii_lowercase
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    config = BertConfig(vocab_size=len(words), max_position_embeddings=64, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(folder)
    modules = [Transformer(str(folder)), Pooling(32), *([Dense(32, 8)] if dense else [])]
    SentenceTransformer(modules=modules, prompts={"query": "find ", "document": "said "}).save(str(folder / "model"))
    return str(folder / "model")


def copy_of(name):
    return quantised.load_quantised(name, "encoder", Download(name, "model", None), local_files_only=True)


def convert_here(_, __, folder, job):
    conversion.convert(folder, **json.loads(job))


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "_models", {})
    monkeypatch.setattr(hub, "_failed_at", {})
    monkeypatch.setattr(quantised, "choose_device", lambda: "cpu")
    monkeypatch.setattr(quantised, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def plain(tiny):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(tiny, device="cpu")


@pytest.fixture(scope="module")
def copy(tiny, tmp_path_factory):
    """Made by a real second process."""
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quantised, "cache_folder", lambda: cache)
        assert copy_of(tiny)
    (folder,) = [path for path in cache.iterdir() if path.is_dir()]
    return folder


@pytest.fixture
def conversions(monkeypatch, copy):
    """The folders asked for. Each gets the ready-made copy."""
    folders = []
    monkeypatch.setattr(Download, "convert", lambda _, __, to, ___: folders.append(shutil.copytree(copy, to)))
    return folders


@pytest.mark.parametrize("role", ["query", "document"])
def test_both_runtimes_give_the_models_vectors_in_order(tiny, plain, copy, monkeypatch, role):
    monkeypatch.setattr(torch_model, "CPU_BATCH", 2)
    expected = plain.encode(TEXTS, prompt_name=role, normalize_embeddings=True)
    assert TorchModel(tiny, "encoder", device="cpu").vectors(TEXTS, role) == pytest.approx(expected, abs=1e-5)
    found = QuantisedModel(copy).vectors(TEXTS, role)
    assert found.dtype == np.float32
    assert found == pytest.approx(expected, abs=0.02)


def test_a_vector_depends_on_neither_its_batch_nor_the_threads(copy, monkeypatch):
    model = QuantisedModel(copy)
    alone = np.concatenate([model.vectors([one], "document") for one in TEXTS])
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert np.array_equal(model.vectors(TEXTS, "document"), alone)


@pytest.mark.parametrize("runtime", ["copy", "torch"])
def test_a_long_passage_is_read_to_its_end_and_a_short_one_as_it_is(tiny, copy, monkeypatch, runtime):
    model = QuantisedModel(copy) if runtime == "copy" else TorchModel(tiny, "encoder", device="cpu")
    monkeypatch.setattr(text, "load_text_model", lambda *_: model)
    # The model reads 64 tokens: its two marks, four for the prompt, and one for each letter.
    assert (model.fits("a" * 58), model.fits("a" * 59)) == (True, False)
    passages = ["so it went on. " * 8 + "aaaa " * 8, "OK", "so it went on. " * 8 + "zzzz " * 8]
    cut_off, whole = model.vectors(passages, "document"), load_text_encoder(tiny).passages(passages)
    assert cut_off[0] == pytest.approx(cut_off[2], abs=1e-5)
    assert whole[0] != pytest.approx(whole[2], abs=1e-2)
    assert whole[1] == pytest.approx(cut_off[1], abs=1e-5)
    assert np.linalg.norm(whole, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        ("It rained. We all went home.", ["It rained. ", "We all went home."]),
        ("one two three four five", ["one two three", " four five"]),
        ("会" * 50, ["会" * 12, "会" * 13] * 2),
        ("Short.", ["Short."]),
    ],
)
def test_pieces_end_with_a_sentence_or_a_word_where_they_can(passage, expected):
    assert fitting_pieces(passage, lambda piece: len(piece) <= 20) == expected


def test_no_texts_give_no_vectors(tiny, copy):
    for model in (QuantisedModel(copy), TorchModel(tiny, "encoder", device="cpu")):
        assert len(model.vectors([], "query")) == 0


def test_weights_are_too_small_to_overflow_a_cpu_without_vnni(copy):
    import onnx

    tensors = map(onnx.numpy_helper.to_array, onnx.load(copy / GRAPH).graph.initializer)
    largest = max(np.abs(tensor.astype(int)).max() for tensor in tensors if tensor.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


def test_a_copy_is_reused_until_the_model_changes(tiny, tmp_path, conversions):
    folder = shutil.copytree(tiny, tmp_path / "mine")
    for _ in range(2):
        assert copy_of(str(folder))
    assert len(conversions) == 1
    os.utime(folder / "model.safetensors", (0, 0))
    assert copy_of(str(folder))
    assert len(conversions) == 2


@pytest.mark.parametrize("only_file", ["config.json", "modules.json"])
def test_a_hub_model_gets_a_copy_for_each_commit(tmp_path, monkeypatch, conversions, only_file):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub/models--some--model"
    (repository / "refs").mkdir(parents=True)
    for commit in ("a" * 40, "a" * 40, "b" * 40):
        (repository / "refs/main").write_text(commit)
        (repository / "snapshots" / commit).mkdir(parents=True, exist_ok=True)
        (repository / "snapshots" / commit / only_file).write_text("{}")
        assert copy_of("some/model")
    assert len(conversions) == 2


def test_an_unreachable_hub_is_asked_only_once(tmp_path, monkeypatch):
    requests = []

    def refuse(_, request):
        requests.append(request)
        raise httpx2.ConnectError("refused")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", refuse)
    with pytest.raises(ModelUnavailable):
        load_text_encoder("some/model")
    assert len([request for request in requests if "some/model" in request.url.path]) == 1


def test_two_conversions_at_once_write_once_and_clear_a_killed_ones_draft(tiny, cache, monkeypatch):
    writes = []
    monkeypatch.setattr(conversion, "_write_copy", lambda *job: writes.append((job[-1] / GRAPH).write_text("whole")))
    (cache / "copy.draft").mkdir(parents=True)
    (cache / "copy.draft/half").touch()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: conversion.convert(cache / "copy", tiny, "encoder"), range(2)))
    assert len(writes) == 1
    assert list(cache.glob("*/*")) == [cache / "copy" / GRAPH]


def test_a_full_disk_leaves_nothing_that_would_stop_the_next_try(tiny, cache, monkeypatch):
    def fill(model, kind, folder):
        (folder / GRAPH).write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(conversion, "_write_copy", fill)
    with pytest.raises(OSError, match="No space"):
        conversion.convert(cache / "copy", tiny, "encoder")
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_a_copy_that_strays_from_its_model_is_refused(tiny, copy, cache, monkeypatch):
    monkeypatch.setattr("memory_core.encoders.tracing.export", lambda *_: None)
    monkeypatch.setattr(conversion, "_quantise", lambda *_: None)
    monkeypatch.setattr(conversion, "QuantisedModel", lambda _: QuantisedModel(copy))
    monkeypatch.setattr(QuantisedModel, "_run", lambda *_: np.ones(32))
    conversion.convert(cache / "copy", tiny, "encoder")
    assert [path.name for path in (cache / "copy").iterdir()] == [REFUSAL]
    assert "stray" in (cache / "copy" / REFUSAL).read_text("utf-8")


def test_a_model_with_other_modules_stays_in_torch(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(Download, "convert", convert_here)
    assert load_text_encoder(save_tiny_model(tmp_path / "dense", dense=True)).passages(TEXTS).shape == (len(TEXTS), 8)
    assert "plain pooling" in next(cache.glob(f"*/{REFUSAL}")).read_text("utf-8")


def test_a_damaged_copy_is_named_and_torch_takes_over(tiny, plain, conversions, caplog):
    copy_of(tiny)
    (conversions[0] / GRAPH).write_text("damaged")
    expected = plain.encode_query(TEXTS, normalize_embeddings=True)
    assert load_text_encoder(tiny).queries(TEXTS) == pytest.approx(expected, abs=1e-5)
    assert str(conversions[0]) in caplog.text


def test_a_folder_that_is_no_model_is_unavailable(tmp_path, monkeypatch):
    monkeypatch.setattr(Download, "convert", convert_here)
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelUnavailable):
        load_text_encoder(str(tmp_path / "empty"))


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_gets_the_text_models_unconverted(monkeypatch, cache, device):
    loaded = []

    def load(name, **options):
        loaded.append(options["device"])
        return SimpleNamespace(parameters=list, buffers=list)

    stand_in = SimpleNamespace(SentenceTransformer=load, CrossEncoder=load)
    monkeypatch.setitem(sys.modules, "sentence_transformers", stand_in)
    monkeypatch.setattr(quantised, "choose_device", lambda: device)
    for _ in range(2):
        load_text_encoder("some/model")
        text.load_reranker()
    assert loaded == [device, device]
    assert not cache.exists()


def test_weights_at_odd_addresses_are_copied_to_even_ones():
    import torch

    layer = torch.nn.Linear(3, 1, bias=False)
    weights = np.array([1, 2, 3], np.float32).tobytes()
    layer.weight.data = torch.frombuffer(bytearray(b"xx" + weights), dtype=torch.float32, offset=2).view(1, 3)
    assert layer.weight.data_ptr() % 4
    torch_model.align_weights(layer)
    assert (layer.weight.data_ptr() % 16, layer.weight.tolist()) == (0, [[1, 2, 3]])


def test_a_model_that_gives_nan_is_unavailable_and_says_so(tiny, copy):
    in_torch, quick = TorchModel(tiny, "encoder", device="cpu"), QuantisedModel(copy)
    next(in_torch.network.parameters()).data[:] = float("nan")
    quick._session = SimpleNamespace(run=lambda *_: [np.array([[np.nan]])])
    for model in (in_torch, quick):
        with pytest.raises(ModelUnavailable, match="NaN"):
            model.vectors(TEXTS, "query")


def test_a_question_is_encoded_while_an_imports_text_is_still_running(copy, monkeypatch):
    model, started, answered = QuantisedModel(copy), threading.Event(), threading.Event()
    run = model._run

    theirs = [model._tokenizer.encode(model._prompts["document"] + text).ids for text in TEXTS]

    def stall_the_import(item):
        if item.ids in theirs:
            started.set()
            assert answered.wait(20)
        return run(item)

    monkeypatch.setattr(model, "_run", stall_the_import)
    with ThreadPoolExecutor(1) as worker:
        importing = worker.submit(model.vectors, TEXTS * 20, "document")
        assert started.wait(20)
        model.vectors(["who"], "query")
        answered.set()
        assert len(importing.result()) == 100


def test_in_torch_a_question_waits_for_one_batch_of_an_import(tiny):
    model, started, turns = TorchModel(tiny, "encoder", device="cpu"), threading.Event(), []

    def encode(batch, **_):
        turns.append(batch[0])
        started.set()
        while len(turns) == 1 and not torch_model._next_in_line.locked():
            time.sleep(0.001)
        return np.zeros((len(batch), 2))

    model.network = SimpleNamespace(encode_query=encode, encode_document=encode)
    worker = threading.Thread(target=model.vectors, args=(["import"] * 100, "document"), daemon=True)
    worker.start()
    assert started.wait(20)
    model.vectors(["question"], "query")
    worker.join()
    assert turns[:3] == ["import", "question", "import"]
