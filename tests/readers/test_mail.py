import plistlib
from dataclasses import replace
from email.message import EmailMessage

import pytest

from tests.ingest.exports import chats
from tests.pdfs import pdf, words
from tests.readers.samples import picture, read_all, read_one, write, zipped

ADA, BO = "Ada Okoro <ada@example.org>", "Bo Lind <bo@example.org>"


def mail(number, text, sender=ADA, subject="Boiler", answers=None, html=None, **headers):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, BO if sender == ADA else ADA, subject
    message["Date"], message["Message-ID"] = f"Tue, 04 Mar 2025 09:{number:02}:00 +0100", f"<m{number}@example.org>"
    if answers:
        message["In-Reply-To"] = f"<m{answers}@example.org>"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    if text is not None:
        message.set_content(text)
    if html:
        (message.set_content if text is None else message.add_alternative)(html, subtype="html")
    return message


def mbox(*mails):
    return b"".join(b"From 17@xxx Tue Mar 04 09:00:00 +0000 2025\n" + bytes(one) + b"\n" for one in mails)


def emlx(message, flags=1):
    data = bytes(message)
    return b"%-10d\n" % len(data) + data + plistlib.dumps({"flags": flags, "subject": "Boiler"})


THREAD = [
    mail(1, "It leaks at the café end."),
    mail(2, "Since when?", BO, "Re: Boiler", answers=1),
    mail(3, "Monday.", ADA, "AW: Re: Boiler", answers=2),
    mail(4, "I will come.", BO, "Re: Boiler", answers=3),
]
SAID = ["Boiler\nIt leaks at the café end.", "Since when?", "Monday.", "I will come."]
DAMAGE_SAMPLES = {"mbox": mbox(*THREAD[:2]), "joined emlx": b"".join(map(emlx, THREAD[:2]))}


@pytest.mark.parametrize(
    "saved",
    [
        bytes,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().encode("utf-8-sig"),
        lambda data: zipped({"Takeout/Mail/All.mbox": data, "Takeout/archive_browser.html": "<html></html>"}),
    ],
)
def test_a_mailbox_is_read_by_thread_and_oldest_first(tmp_path, saved):
    result = read_one(tmp_path / "all", saved(mbox(*THREAD[::-1], mail(9, "Due Friday.", subject="Rent – März"))))
    assert result.texts == [*SAID, "Rent – März\nDue Friday."]
    assert [m.conversation_title for m in result.messages] == [*["Boiler"] * 4, "Rent – März"]
    assert len({m.conversation_key for m in result.messages}) == 2
    second = result.messages[1]
    assert (second.speaker, second.reply_to, result.times[1]) == (
        "Bo Lind",
        "m1@example.org",
        "2025-03-04T09:02:00+01:00",
    )
    assert second.fields == {"subject": "Re: Boiler", "from address": "bo@example.org", "to": "Ada Okoro"}


def test_a_from_in_a_body_starts_no_mail_and_copies_and_drafts_are_listed(tmp_path):
    first = mail(1, "Look.\n\nFrom Monday on it is 9:30\nNote: early\n>From now on.")
    result = read_one(tmp_path / "a.mbox", mbox(first, first, mail(2, "Hm", X_Gmail_Labels="Drafts,Opened")))
    assert result.texts == ["Boiler\nLook.\n\nFrom Monday on it is 9:30\nNote: early\nFrom now on."]
    assert [skipped.reason[:13] for skipped in result.skipped] == ["It is a secon", "It is a draft"]


def test_spam_the_bin_and_drafts_are_left_out_and_counted(tmp_path):
    labels = ["Spam,Unread", "迷惑メール", "Opened, Trash", "Entwürfe", 'Inbox,"Eggs,Spam,Ham",Spam filters']
    content = mbox(*(mail(n, f"I paid ${n}", X_Gmail_Labels=label) for n, label in enumerate(labels)))
    result = read_one(tmp_path / "a.mbox", content)
    assert (result.texts, len(result.skipped)) == (["Boiler\nI paid $4"], 4)
    counts = [(note.reason.partition(" left out")[0], note.reason[-2]) for note in result.notes]
    assert counts == [("Spam", "2"), ("Mails in the bin", "1"), ("Drafts", "1")]
    assert len(read_one(tmp_path / "a.mbox", content, format="mail").messages) == 4


@pytest.mark.parametrize("is_a_folder", [False, True])
def test_a_quote_of_a_mail_in_the_bin_is_kept(tmp_path, is_a_folder):
    mails = [mail(1, "It leaks.", X_Gmail_Labels="Trash"), mail(2, "Oh.\n> It leaks.", BO, "Re: Boiler", answers=1)]
    files = {"a.eml": bytes(mails[0]), "b.eml": bytes(mails[1])} if is_a_folder else {"a.mbox": mbox(*mails)}
    [reply] = read_all(write(tmp_path / "mail.zip", zipped(files)))[-1].messages
    assert reply.fields["quoted"] == "> It leaks."


OUTLOOK = (
    "Von: Ada Okoro <ada@example.org>\nGesendet: Dienstag, 4. März 2025 09:01\nAn: Bo\nBetreff: Boiler\n\nIt leaks."
)
WROTE = "On Tue, 4 Mar 2025 at 09:01, Ada Okoro &lt;ada@example.org&gt; wrote:"


@pytest.mark.parametrize(
    ("text", "html", "own"),
    [
        ("Yes.\n\nOn 4 Mar 2025, at 09:01, Ada wrote:\n\n> It leaks.\n>\n>> Older", None, "Yes."),
        ("Yes\nOn Tue, Mar 4, 2025 at 9:01 AM Ada Okoro of Plumbing <\nada@example.org> wrote:\n> It", None, "Yes"),
        ("Yes.\n\nOn 4 Mar 2025 at 09:01, Ada\nwrote:\n> It leaks.", None, "Yes."),
        ("At 9:30\nAda wrote:\n> When?", None, "At 9:30"),
        ("はい。\n\n2025年3月4日(火) 9:01 Ada <ada@example.org>:\n> It leaks.", None, "はい。"),
        ("Ada wrote:\n> When?\nAt nine.\n\n> How much?\n40 euros.", None, "At nine.\n\n40 euros."),
        (f"Ja.\n\n________________________________\n{OUTLOOK}", None, "Ja."),
        (f"Ja.\n\n{OUTLOOK}", None, "Ja."),
        ("Yes.\n-----Original Message-----\nFrom: Ada\nSent: Tuesday\nTo: Bo\n\nIt leaks.", None, "Yes."),
        ("Yes.\n\nOn 4 Mar 2025 09:01, Ada wrote:\nIt leaks.", None, "Yes."),
        (None, f"<p>Yes.</p><div class=gmail_quote><div>{WROTE}</div><blockquote>It leaks.</blockquote></div>", "Yes."),
        (None, f"<p>Yes.</p><blockquote type=cite>{WROTE}<p>It leaks.</p></blockquote><p>Or no.</p>", "Yes.\nOr no."),
        (None, f"<p>Ja.</p><hr><div>{OUTLOOK.replace('<', '&lt;').replace(chr(10), '<br>')}</div>", "Ja."),
        ("Thanks, that works.\nBest regards to Cy.\nThe total is 40 euros.", None, None),
        ("Your train:\nFrom: Leeds\nTo: York\nDate: 4 March 2025\nSeat: 12\nSee you there.", None, None),
        ("In 2019 my landlord wrote:\nno pets.\nSo I cannot.", None, None),
    ],
)
def test_a_reply_is_only_what_its_writer_added(tmp_path, text, html, own):
    [message] = read_one(tmp_path / "a.eml", bytes(mail(2, text, BO, "Re: Boiler", answers=1, html=html))).messages
    assert message.text == (own or text)
    assert ("quoted" in message.fields) == bool(own)  # The file lacks the mail that it quotes.


@pytest.mark.parametrize(
    ("text", "html", "own", "signature"),
    [
        ("Yes.\n-- \nBo\n0113 496 0000", None, "Yes.", "Bo\n0113 496 0000"),
        ("Yes.\n\nRegards,\nBo Lind\nPlumber | Lind & Co", None, "Yes.\n\nRegards,", "Bo Lind\nPlumber | Lind & Co"),
        ("Yes.\n\nSent from my iPhone", None, "Yes.", "Sent from my iPhone"),
        (None, "<p>Yes.</p><div class=gmail_signature>Plumber</div>", "Yes.", "Plumber"),
        ("Yes.\nBo Lind\nPS bring 40 euros", None, None, None),
        ("These are coming:\nBo Lind\nCy Marsh\nDee Shah", None, None, None),
        ("First part\n--\nThe second part is about the money, which is due.", None, None, None),
    ],
)
def test_a_signature_is_kept_beside_the_text(tmp_path, text, html, own, signature):
    [message] = read_one(tmp_path / "a.eml", bytes(mail(2, text, BO, "Re: Boiler", html=html))).messages
    assert (message.text, message.fields.get("signature")) == (own or text, signature)


def test_a_quote_of_a_mail_that_the_import_lacks_is_kept_whole(tmp_path):
    quote = "\n".join(f"> Radiator {number} is cold." for number in range(300))
    [message] = read_one(tmp_path / "a.eml", bytes(mail(2, f"Yes.\n\n{quote}", BO, "Re: Boiler", answers=1))).messages
    assert (message.text, message.fields["quoted"]) == ("Yes.", quote)


@pytest.mark.parametrize("is_a_folder", [False, True])
@pytest.mark.parametrize(
    ("quote", "is_kept"),
    [
        ("On 4 Mar 2025 at 09:01, Ada\nwrote:\n> It\n> leaks.", False),
        (OUTLOOK, False),
        (f"{OUTLOOK} [Bo] A new one is 900 euros.", True),
        ("Cy wrote:\n> Price: 900 euros", True),
    ],
)
def test_a_quote_is_left_out_only_if_it_adds_nothing_to_the_mail_that_it_answers(tmp_path, is_a_folder, quote, is_kept):
    mails = [mail(1, "It leaks."), mail(2, f"See below.\n\n{quote}", BO, "Re: Boiler", answers=1)]
    files = {"a.eml": bytes(mails[0]), "b.eml": bytes(mails[1])} if is_a_folder else {"a.mbox": mbox(*mails)}
    reply = read_all(write(tmp_path / "mail.zip", zipped(files)))[-1].messages[-1]
    assert (reply.text, reply.fields.get("quoted")) == ("See below.", quote if is_kept else None)


@pytest.mark.parametrize("sender", ["ada at example.org ", "", ADA])
def test_a_mailboxs_separator_may_name_the_sender_in_any_way(tmp_path, sender):
    assert read_one(tmp_path / "a.txt", mbox(*THREAD).replace(b"17@xxx", sender.encode())).texts == SAID


def test_mails_written_one_below_the_other_are_not_all_the_first_senders(tmp_path):
    printed = "From: {}\nDate: 4 March 2025 09:0{}\nSubject: Boiler\n\nIt leaks.\n\n"
    content = "".join(map(printed.format, [ADA, BO, ADA], range(3)))
    assert [m.speaker for m in read_one(tmp_path / "a.txt", content).messages] == ["Ada Okoro", "Bo Lind", "Ada Okoro"]


@pytest.mark.parametrize(
    "saved",
    [
        bytes,
        lambda one: bytes(one).rstrip(),
        lambda one: bytes(one).replace(b"\n", b"\r\n") + b"\r\n",
        lambda one: b"\xef\xbb\xbf" + bytes(one),
        lambda one: b"Received: from a\n\tby b\nEnvelope-To: bo@example.org\n" + bytes(one).rstrip(),
        lambda one: mbox(one) if one["In-Reply-To"] == "<m1@example.org>" else bytes(one),
        emlx,
    ],
)
def test_mails_joined_into_one_file_are_read_as_their_mailbox_is(tmp_path, saved):
    parts = mail(5, "Plain.", subject="Parts", html="<p>Plain.</p>")
    parts.set_boundary("7X")
    fields = mail(6, "Call me.\nTel: 555 0100\nDate: Friday\nPayment Received: 40", BO, "Visit")
    mails = [THREAD[3], parts, THREAD[0], fields, *THREAD[1:3]]
    joined = read_one(tmp_path / "all.eml", b"".join(map(saved, mails)))
    mailbox = read_one(tmp_path / "all.mbox", mbox(*mails))
    assert joined.texts == [*SAID, "Parts\nPlain.", f"Visit\n{fields.get_content().strip()}"]
    assert [replace(m, line=0) for m in joined.messages] == [replace(m, line=0) for m in mailbox.messages]
    assert "6 mails with no separators" in joined.account.notes[0].reason


def test_joined_mails_that_a_script_wrote_keep_their_senders_and_lines(tmp_path):
    bare = "From: {}\nDate: 4 Mar 2025 09:0{}:00 +0100\nSubject: Boiler\n\nIt leaks.\n"
    result = read_one(tmp_path / "a.eml", "".join(map(bare.format, [ADA, BO], range(2))))
    assert [(m.speaker, m.line) for m in result.messages] == [("Ada Okoro", 1), ("Bo Lind", 6)]


def test_a_mail_that_is_cut_short_does_not_swallow_the_next(tmp_path):
    cut = bytes(mail(5, "Plain.", html="<p>Plain.</p>")).rpartition(b"\n--")[0]
    assert read_one(tmp_path / "a.eml", cut + bytes(THREAD[1])).texts == [SAID[1], "Boiler\nPlain."]


@pytest.mark.parametrize(
    "above",
    [
        "-------- Forwarded Message --------",
        "Here it is, whole:\n",
        "--- Below this line is a copy of the message.",
        "",
    ],
)
def test_a_whole_mail_inside_another_is_not_a_second_one(tmp_path, above):
    outer = mail(5, f"See this.\n\n{above}\n{mail(2, 'It costs 40.', BO)}" if above else "See this.", subject="Look")
    if not above:
        outer.add_attachment(mail(2, "It costs 40.", BO))
    (message,) = read_one(tmp_path / "a.eml", bytes(outer)).messages
    assert message.speaker == "Ada Okoro" and message.text.endswith("It costs 40.")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_apple_mails_own_folder_is_read_with_the_attachments_that_it_keeps_apart(tmp_path, line_end):
    partial = mail(5, "Here.", subject="Photos")
    for name in ("leak.png", "leak.png", "never fetched.pdf"):
        partial.add_attachment(b"", "application", "octet-stream", filename=name, headers=["X-Apple-Content-Length: 9"])
    files = {f"{9 - place}.emlx": emlx(one) for place, one in enumerate(THREAD)}
    files |= {"draft.emlx": emlx(mail(7, "Hm"), flags=0x41), "20.partial.emlx": emlx(partial)}
    for name, data in files.items():
        write(tmp_path / "INBOX.mbox/Data/Messages" / name, data.replace(b"\n", line_end))
    for number, colour in ((2, "red"), (3, "blue")):
        write(tmp_path / f"INBOX.mbox/Data/Attachments/20/{number}/leak.png", picture(colour))
    photos, *thread, draft = read_all(tmp_path / "INBOX.mbox")
    assert [text for one in thread[::-1] for text in one.texts] == SAID
    assert len({one.messages[0].conversation_key for one in thread}) == 1
    assert photos.images == [("leak.png", picture("red")), ("leak.png", picture("blue"))]
    assert "not in the export" in photos.account.unread[0].reason
    assert (draft.messages, draft.skipped[0].reason[:13]) == ([], "It is a draft")


def test_what_is_forwarded_is_kept(tmp_path):
    inline = mail(5, f"See this.\n-- \nAda\n\n---------- Forwarded message ---------\n{OUTLOOK}", subject="Fwd: Boiler")
    attached = mail(6, "And this.", subject="Look")
    attached.add_attachment(mail(2, "It costs 40.", BO))
    first, second = read_one(tmp_path / "a.mbox", mbox(inline, attached)).texts
    assert first == f"Fwd: Boiler\nSee this.\n\n---------- Forwarded message ---------\n{OUTLOOK}"
    assert second.startswith(f"Look\nAnd this.\n\n--- Forwarded message ---\nFrom: {BO}") and second.endswith(
        "costs 40."
    )


def test_images_are_attached_unless_they_are_only_quoted(tmp_path):
    html = "<p>Here <img src='cid:new'></p><blockquote type=cite><img src='cid:old'></blockquote>"
    message = mail(2, "Here", BO, "Re: Boiler", answers=1, html=html)
    for name, colour in (("new", "red"), ("old", "blue")):
        message.get_payload()[1].add_related(picture(colour), "image", "png", cid=f"<{name}>", filename=f"{name}.png")
    message.add_attachment(picture("green"), "application", "octet-stream", filename="reçu.png")
    message.add_attachment(b"PK", "application", "zip", filename="plans.zip")
    result = read_one(tmp_path / "a.eml", bytes(message))
    assert result.texts == ["Here\n<attached: plans.zip>"]
    assert result.images == [("new.png", picture("red")), ("reçu.png", picture("green"))]
    assert [remark.where for remark in result.account.unread] == ["plans.zip"]


def test_an_attached_pdf_is_read_with_its_mail(tmp_path):
    message, bill = mail(1, "Due Friday."), pdf(words("Total 40.00"))
    message.add_attachment(bill, "application", "pdf", filename="bill.pdf")
    result = read_one(tmp_path / "a.mbox", mbox(message))
    assert (result.texts, result.images) == (["Boiler\nDue Friday.\n<attached: bill.pdf>"], [("bill.pdf", bill)])


def test_old_and_mislabelled_encodings(tmp_path):
    raw = (
        "From: Okoro, Zoë <z@example.org>\nDate: 4 Mar 2025 09:00 -0000\nSubject: =?gb2312?b?xOO6ww==?=\n =?x?q?!?=\n"
        "Content-Type: text/plain; charset=iso-8859-1; format=flowed\n\n"
    )
    result = read_one(tmp_path / "a.eml", raw.encode() + "It is \n€5.\n".encode("cp1252"))
    assert (result.messages[0].speaker, result.texts) == ("Okoro, Zoë", ["你好!\nIt is €5."])
    assert result.times == ["2025-03-04T09:00:00+00:00"]


def test_a_folder_of_mails_is_threaded_as_a_mailbox_is(tmp_path):
    for name, one in zip("dcba", THREAD, strict=True):
        write(tmp_path / "mail" / f"{name}.eml", bytes(one))
    assert len({m.conversation_key for result in read_all(tmp_path / "mail") for m in result.messages}) == 1


def test_a_mail_is_added_once_whichever_program_exports_it(memory, tmp_path):
    memory.ingest(write(tmp_path / "late.mbox", mbox(*THREAD[2:])), quick=True)
    threaded = mbox(*THREAD).replace(b"\nFrom: ", b"\nX-GM-THRID: 17\nFrom: ")
    assert memory.ingest(write(tmp_path / "gmail.mbox", threaded), quick=True).added == 2
    assert memory.ingest(write(tmp_path / "one.eml", bytes(THREAD[1])), quick=True).added == 0
    assert chats(memory) == [SAID]


@pytest.mark.parametrize("sought", ["valves", "below valve", '"new valve"', "V-900"])
def test_search_finds_what_is_only_in_a_quote(memory, tmp_path, sought):
    quote = "Cy wrote:\n> A new valve, V-900."
    mails = mail(1, "It leaks."), mail(2, f"See below.\n\n{quote}", BO, "Re: Boiler", answers=1)
    memory.ingest(write(tmp_path / "a.mbox", mbox(*mails)), quick=True)
    matches = memory.search(sought)
    assert [(message.text, matches.quote_in(message)) for message in matches] == [("See below.", quote)]
