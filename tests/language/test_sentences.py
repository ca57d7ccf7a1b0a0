import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.language.sentences import sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "It rained.| We stayed in!| Did you?",
        "ok.| see you there",
        "Ask Dr. Rao about it.| She knows.",
        "It came to 186.40 in all.| Fine.",
        "It cost 12.| Then 14.",
        "1. Boil the water|\n2. Add the tea",
        "See https://example.com/a.b?c=1 for more.| Thanks",
        "J. R. Hale wrote it.",
        "So did I.| Never again.",
        "Bring fruit, e.g. Bramley apples.",
        "Pens, ink, etc. are in the box.",
        "We met at 5 p.m.| It was late.",
        "Flat no. 4 is free.",
        "Well... maybe not...| Ask Ana.",
        'She said "Go home."| We left.',
        '"Really?" she asked.',
        "first line|\r\n\r\n  second line",
        "引っ越しました。|家賃は高い！|本当？",
        "「行くよ。」と言った。|それだけ",
        "到了吗?|我在门口。",
    ],
)
def test_splits_at_the_bars(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in sentence_spans(text)] == [part.strip() for part in marked.split("|")]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text(alphabet='aB1 .!?…。」"\n\r\t\u3000'))
def test_spans_are_trimmed_ordered_and_lose_nothing(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    sentences = [text[start:end] for start, end in spans]
    assert edges == sorted(edges)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
