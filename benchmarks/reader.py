"""Trains the adapter that teaches the reader chat.

It learns from the excerpts that the walk really finds for each question in chats/training/, so the wrong answers that
it must pass over are those that it will meet. Those chats are model-written and model-labelled, and are used for
nothing else. A run takes about half an hour on one core, and replaces the adapter. Afterwards, fit the confidence again
with `python -m benchmarks.confidence --write`.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save_file
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from benchmarks.harness import CHATS, Bench
from memory_core.ask.local.excerpts import LaidOut, Part, as_a_question, excerpts_around
from memory_core.ask.local.walk import walk
from memory_core.encoders import ModelUnavailable
from memory_core.encoders.reader import READER_MODEL, possible_answers
from memory_core.encoders.torch_model import ADAPTER, MOST_TOKENS
from memory_core.evaluation.datasets import Case
from memory_core.evaluation.plan import Item

RANK, STRENGTH = 8, 2.0
ADAPTED = re.compile(r"layer\.(?:[2-9]|1\d)\..*(?:query|key|value|dense)$")
QUESTIONS_A_STEP, LEARNING_RATE, WARM_UP = 8, 6e-4, 0.05
EXCERPTS, SEARCHED = 3, 10
TOKENS_AT_ONCE = 600
Places = NDArray[np.intp]


@dataclass
class Passage:
    """An excerpt beside its question, and every run of its tokens that could be marked."""

    tokens: list[int]
    firsts: Places
    lasts: Places
    is_right: NDArray[np.bool_]


Lesson = list[Passage]


@click.command(help=__doc__)
@click.option("--work", required=True, type=click.Path(path_type=Path), help="Keeps the chats' archives.")
@click.option("--epochs", default=1, show_default=True)
def main(work: Path, epochs: int) -> None:
    bench = Bench(sorted((CHATS / "training").glob("*.json")), work)
    train(list(lessons(bench)), epochs, ADAPTER)


def lessons(bench: Bench) -> Iterator[Lesson]:
    def unavailable() -> Any:
        raise ModelUnavailable("reranker")

    # It takes most of the time, and without it the wrong excerpts are much the same.
    bench.encoders = replace(bench.encoders, reranker=unavailable)
    tokenizer = AutoTokenizer.from_pretrained(READER_MODEL).backend_tokenizer
    tokenizer.enable_truncation(MOST_TOKENS)
    for case, question, inquiry in bench.inquiries(unanswerable=True):
        ranked, asked = walk(inquiry).ranked, as_a_question(inquiry.reading.timeless)
        messages = inquiry.messages(ranked).values()
        evidence = [one.id for one in messages if case.labels[int(one.source_id or 0)] in question.evidence]
        found = [*islice(excerpts_around(inquiry, ranked), SEARCHED), *excerpts_around(inquiry, evidence[:1])]
        passages = [_passage(tokenizer.encode(asked, one.text), one, case, question) for one in found]
        right = [one for one in passages if one.is_right.any()][:1]
        if passages and (right or question.unanswerable):
            yield [*right, *(one for one in passages if not one.is_right.any())][:EXCERPTS]


def _passage(encoding: Any, laid_out: LaidOut, case: Case, question: Item) -> Passage:
    offsets, accepted = np.array(encoding.offsets), [words for words in (question.expected or "").split(" | ") if words]
    runs = []
    for part in laid_out.parts:
        firsts, lasts = possible_answers(encoding, part.label, part.end)
        starts, ends = offsets[firsts, 0], offsets[lasts, 1]
        is_it = np.zeros(len(firsts), bool)
        is_evidence = case.labels[int(part.message.source_id or 0)] in question.evidence
        for start, end in _places(part, accepted):
            covers = (starts <= start) & (end <= ends)
            is_it |= covers & (ends - starts == (ends - starts)[covers].min(initial=len(laid_out.text)))
        # The same words in another message may be right too, and unlabelled. They count neither way.
        kept = ~is_it | is_evidence | (starts < part.start)
        runs.append((firsts[kept], lasts[kept], (is_it & is_evidence)[kept]))
    return Passage(encoding.ids, *map(np.concatenate, zip(*runs, strict=True)))


def _places(part: Part, accepted: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where its label is the answer, the message tells by who wrote it or, with no words accepted, by when."""
    if not accepted or part.message.speaker in accepted:
        yield part.label, part.start - len(": ")
    told = part.retold.text
    sources = [part.retold.original(place, place + 1) for place in range(len(told))]
    for words in accepted:
        for match in re.finditer(rf"(?i)(?<![^\W_]){re.escape(words)}(?!\d)", part.message.text_at(part.span)):
            within = [place for place, (a, b) in enumerate(sources) if a < match.end() and match.start() < b]
            yield part.start + within[0], part.start + within[-1] + 1


class Adapted(torch.nn.Module):  # type: ignore[misc]
    """A frozen layer and a low-rank change to it (LoRA; Hu et al., 2021)."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer
        self.down = torch.nn.Parameter(torch.randn(RANK, layer.in_features) / (3 * layer.in_features) ** 0.5)
        self.up = torch.nn.Parameter(torch.zeros(layer.out_features, RANK))

    def forward(self, inputs: Any) -> Any:
        return self.layer(inputs) + inputs @ self.down.to(inputs.dtype).T @ (STRENGTH * self.up).to(inputs.dtype).T


def train(lessons: Sequence[Lesson], epochs: int, path: Path) -> None:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    order = [lesson for _ in range(epochs) for lesson in shuffler.sample(lessons, len(lessons))]
    network = AutoModelForQuestionAnswering.from_pretrained(READER_MODEL).eval().requires_grad_(False).bfloat16()
    adapted = {name: Adapted(layer) for name, layer in network.named_modules() if ADAPTED.search(name)}
    for name, layer in adapted.items():
        network.set_submodule(name, layer)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE, weight_decay=0)
    steps, losses = len(order) // QUESTIONS_A_STEP, []
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / steps / WARM_UP, 1 - step / steps)
        loss = _loss(network, order[step * QUESTIONS_A_STEP : (step + 1) * QUESTIONS_A_STEP])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 25 == 24:
            click.echo(f"Step {step + 1} of {steps}: loss {np.mean(losses[-25:]):.2f}")
    changes = {f"{name}.down": layer.down for name, layer in adapted.items()}
    changes |= {f"{name}.up": STRENGTH * layer.up for name, layer in adapted.items()}
    save_file({name: weight.detach().half() for name, weight in changes.items()}, path)


def _loss(network: Any, lessons: Sequence[Lesson]) -> Any:
    """One softmax over all the runs of a question's excerpts and "no answer", so that their margins can be compared."""
    margins = _margins(network, [passage for lesson in lessons for passage in lesson])
    losses = []
    for lesson in lessons:
        every = torch.cat([torch.zeros(1), *(margins[id(passage)] for passage in lesson)])
        is_right = np.concatenate([passage.is_right for passage in lesson])
        losses.append(every.logsumexp(0) - every[np.concatenate([[not is_right.any()], is_right])].logsumexp(0))
    return torch.stack(losses).mean()


def _margins(network: Any, passages: list[Passage]) -> dict[int, Any]:
    margins, left = {}, sorted(passages, key=lambda one: -len(one.tokens))
    while left:  # Those of like length go together, which leaves little padding.
        count = max(TOKENS_AT_ONCE // len(left[0].tokens), 1)
        batch, left = left[:count], left[count:]
        padding = network.config.pad_token_id
        tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(one.tokens) for one in batch], True, padding)
        found = network(input_ids=tokens, attention_mask=tokens != padding)
        for one, starts, ends in zip(batch, found.start_logits.float(), found.end_logits.float(), strict=True):
            margins[id(one)] = starts[one.firsts] + ends[one.lasts] - starts[0] - ends[0]
    return margins


if __name__ == "__main__":
    main()
