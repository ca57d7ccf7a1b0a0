import pytest

from memory_core.question.photos import PhotoRequest, read_photo_request, scene_in


@pytest.mark.parametrize(
    ("question", "description"),
    [
        ("Find the photo of a dog on a bench", "a dog on a bench"),
        ("Could you dig out that pic with the tin can in it, please?", "the tin can"),
        ("I'd like to see the picture that I sent of a dog show", "a dog show"),
        ("Where's the red kayak photo?", "red kayak"),
        ("sunset pic", "sunset"),
        ("Which photo is green?", "green"),
        ("Which of the photos shows a cup of tea?", "a cup of tea"),
        ("When was the image of two men with a ball shared?", "two men with a ball"),
        ("Who posted a selfie with Pepper?", "Pepper"),
        ("Do we have a shot of the harbour?", "the harbour"),
        ("かめの写真を見せてください", "かめ"),
        ("赤い自転車が写っている画像はどれ?", "赤い自転車"),
        ("有没有红色自行车的照片?", "红色自行车"),
        ("给我看花园的所有照片", "花园"),
        ("哪张照片里有发动机?", "发动机"),
    ],
)
def test_only_the_description_is_left_of_a_request(question, description):
    request = read_photo_request(question)
    assert (request.description, request.is_plain) == (description, True)


@pytest.mark.parametrize(
    "question",
    [
        "Where was the photo of the lighthouse taken?",
        "Who took the photo of the bay?",
        "Who is in the photo that we sent of the beach?",
        "What breed is the dog in the photo?",
        "What does the photo of the sign say?",
        "Is the photo of the dog blurry?",
        "What's our shared photo album called?",
        "Which studio took her passport photo?",
        "How much was the school photo?",
        "How many photos did we share?",
        "What did he share a photo of?",
        "Why did we need a photo of the meter?",
        "Show me the photos",
        "Who posted the most photos?",
        "Show me the latest photo",
        "Where is the dog?",
    ],
)
def test_a_question_that_mentions_a_photo_need_not_ask_for_one(question):
    assert read_photo_request(question) is None


def test_a_request_may_be_for_all_or_for_what_may_not_be_a_photo():
    assert read_photo_request("Show me all pictures of the garden") == PhotoRequest("the garden", wants_all=True)
    assert read_photo_request("How many pics of owls are there?") == PhotoRequest("owls", True, True, True)
    assert read_photo_request("Show me the lease") == PhotoRequest("lease", is_plain=False)
    assert read_photo_request("screenshot with the error") == PhotoRequest("the error", is_plain=False)


def test_a_question_s_own_image_stands_for_the_description():
    for question in ("Who sent this?", "Find this photo", "Have I seen this before?", "この写真を探して"):
        assert read_photo_request(question, has_example=True) == PhotoRequest("")
    for question in ("What is this?", "Who is this?", "How much was this?", "Find the photo of this at night"):
        assert read_photo_request(question, has_example=True) is None


def test_a_question_about_a_photo_is_searched_for_by_its_things():
    assert scene_in("What breed is the dog in the photo?") == "breed, dog"
