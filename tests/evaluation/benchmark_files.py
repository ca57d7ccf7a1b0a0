"""Invented files in the layouts of the public benchmarks. Every label that must stay hidden says SECRET."""

import json

from tests.archives import screenshot


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), "utf-8")
    return path


def locomo(folder, histories=1):
    def turn(label, speaker, text, **more):
        return {"dia_id": label, "speaker": speaker, "text": text, **more}

    conversation = {
        "speaker_a": "Ines",
        "session_10_date_time": "9:00 am on 9 May, 2025",
        "session_10": [turn("D10:1", "Ines", "I adopted a greyhound called Biscuit.", blip_caption="a thin dog")],
        "session_2_date_time": "6:00 pm on 11 February, 2025",
        "session_2": [turn("D2:1", "Marek", "Yusuf repaired the boiler."), turn("D2:2", "Ines", "Lovely weather.")],
        "session_11_date_time": "9:00 am on 10 May, 2025",
    }
    questions = [
        {"question": "Who repaired the boiler?", "answer": "Yusuf", "evidence": ["D:2:01"], "category": 4},
        {"question": "What is the greyhound called?", "answer": "Biscuit", "evidence": ["D10:1"], "category": 1},
        {"question": "Which submarine sank?", "adversarial_answer": "SECRET", "evidence": ["D2:2"], "category": 5},
    ]
    sample = {"sample_id": "SECRET", "conversation": conversation, "qa": questions, "session_summary": {"s": "SECRET"}}
    return write(folder / "locomo.json", [sample] * histories)


def longmemeval(folder):
    sample = {
        "question_id": "SECRET",
        "question_type": "SECRET-type",
        "question": "How many bicycles do I own?",
        "answer": 3,
        "question_date": "2025/06/02 (Mon) 10:00",
        "haystack_session_ids": ["answer_SECRET", "other"],
        "answer_session_ids": ["answer_SECRET"],
        "haystack_dates": ["2025/05/20 (Tue) 08:00", "2025/05/01 (Thu) 08:00"],
        "haystack_sessions": [
            [{"role": "user", "content": ""}, {"role": "user", "content": "I own 3 bicycles.", "has_answer": True}],
            [{"role": "user", "content": "Suggest a soup."}, {"role": "assistant", "content": "Leek."}],
        ],
    }
    return write(folder / "longmemeval.json", [sample, sample | {"question_id": "SECRET_abs"}])


def gallery(folder, *, images, questions=None):
    rounds = [
        {
            "round": "D1:1",
            "user": "Look at these.",
            "assistant": "Very nice.",
            "image_id": ["D1:IMG_001", "D1:IMG_002"],
            "input_image": ["../image/garden/SECRET1.png", "../image/garden/SECRET2.png"],
            "image_caption": ["a wheelbarrow", "a ladder"],
        },
        {"round": "D1:2", "user": "The shed is green.", "assistant": "Noted."},
    ]
    if images:
        (folder / "image/garden").mkdir(parents=True)
        (folder / "image/garden/SECRET1.png").write_bytes(screenshot("Wheelbarrow sale"))
        (folder / "image/garden/SECRET2.png").write_bytes(screenshot("Ladder hire"))
    questions = questions or [
        {"point": "VS", "question": "Which picture shows a ladder?", "answer": "D1:IMG_002", "clue": ["D1:1"]},
        {"point": "AR", "question": "Who won the regatta?", "answer": "Not mentioned.", "clue": []},
        {
            "point": "TTL",
            "question": "What is this?",
            "question_image": "../image/garden/SECRET1.png",
            "image_caption": "a wheelbarrow",
            "answer": "A wheelbarrow",
            "clue": ["D1:1"],
        },
    ]
    sessions = [{"session_id": "D1", "date": "2025-04-05", "dialogues": rounds}]
    data = {"character_profile": {"name": "SECRET"}, "multi_session_dialogues": sessions}
    return write(folder / "dialog/garden.json", data | {"human-annotated QAs": questions})


def memeye(folder):
    options = [{"A": "green", "B": "red", "answer": "A"}, {"A": "red", "B": "green", "answer": "B"}]
    question = {"point": [["X2"], ["Y1"]], "question": "What colour is the shed?", "clue": ["D1:2"]}
    return gallery(folder, images=False, questions=[question | {"options": options}])
