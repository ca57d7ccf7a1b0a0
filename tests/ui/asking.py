"""Puts questions on the Ask page through AppTest."""

from tests.dashboard import ran


def ask(app, question):
    return ran(app.chat_input("question_box").set_value(question))
