import pytest

from tests.readers.samples import read_one


def vtt(*cues, gap=0):
    times = (f"00:{(2 + gap) * n:02}.000 --> 00:{(2 + gap) * n + 2:02}.000 align:start" for n in range(len(cues)))
    blocks = (f"ab-{n}/1\n{time}\n{cue}\n" for n, (time, cue) in enumerate(zip(times, cues, strict=True)))
    return "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n" + "\nNOTE checked\nby Cy\n\n".join(blocks)


def srt(*cues):
    return "\n".join(f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{cue}\n" for n, cue in enumerate(cues))


def said(result):
    return [(message.speaker, message.text) for message in result.messages]


TEAMS = vtt("<v Okoro, Ada>The roof\nleaks.</v>", "<v.loud Okoro, Ada>Note: R&amp;D <i>too</i>.", "<v Bo>Oh.</v>")
DAMAGE_SAMPLES = {"vtt": TEAMS.encode()}


@pytest.mark.parametrize(
    "content",
    [
        TEAMS,
        vtt("<v Okoro, Ada>The roof leaks. Note: R&amp;D too.</v><v Bo>Oh.</v>"),
        vtt("Okoro, Ada: The roof leaks.", "Okoro, Ada: Note: R&D too.", "Bo: Oh."),
        srt("Okoro, Ada:\nThe roof", "leaks.", "Note: R&D too.", "Bo:\nOh."),
        srt("{\\an8}- [Okoro, Ada] The roof leaks.\nNote: R&D too.\n- [Bo] Oh."),
        srt("Okoro, Ada: The roof leaks.", "Okoro, Ada: Note: R&D too.", "Bo: Oh.").replace("\n\n", "\n"),
        srt("Okoro, Ada\nThe roof leaks.", "Okoro, Ada\nNote: R&D too.", "Bo\nOh."),
        "".join(f"\x1b[32m{line}\x1b[0m\n" for line in TEAMS.splitlines()),
        "[00:00.0 --> 00:02.0]  Okoro, Ada: The roof leaks. Note: R&D too.\n[00:02.0 --> 00:03.0]  Bo: Oh.\n",
    ],
)
def test_a_speakers_adjacent_cues_are_one_message(tmp_path, content):
    result = read_one(tmp_path / "Roof.txt", content)
    assert said(result) == [("Okoro, Ada", "The roof leaks. Note: R&D too."), ("Bo", "Oh.")]
    assert (result.times, result.skipped) == ([None, None], [])
    assert result.messages[0].fields == {"into the recording": "00:00:00"}


def test_zoom_names_people_as_they_name_themselves(tmp_path):
    result = read_one(tmp_path / "a.vtt", vtt("ada’s iPad (2): Hello", "14155550100: 12", "Bo (he/him): Hi"))
    assert said(result) == [("ada’s iPad (2)", "Hello"), ("14155550100", "12"), ("Bo (he/him)", "Hi")]


def test_cues_without_speakers_end_at_a_pause(tmp_path):
    cues = ("We need one thing: a roof.", "It is dear.", "So we wait.")
    assert said(read_one(tmp_path / "a.vtt", vtt(*cues))) == [(None, " ".join(cues))]
    assert said(read_one(tmp_path / "a.vtt", vtt(*cues, gap=4))) == [(None, cue) for cue in cues]


def test_a_long_speech_is_cut_after_a_sentence(tmp_path):
    result = read_one(tmp_path / "a.srt", srt(*[f"Ada: {'word ' * 150}{end}" for end in ["and", "so."] * 4]))
    assert [text[-3:] for text in result.texts] == ["so.", "so."]


def test_a_cue_whose_timing_is_damaged_is_listed(tmp_path):
    result = read_one(tmp_path / "a.srt", srt("Ada: One", "Bo: Two", "Cy: Three").replace("01,000 -->", "?? -->"))
    assert said(result) == [("Ada", "One"), ("Cy", "Three")]
    assert "Bo: Two" in result.skipped[0].reason
