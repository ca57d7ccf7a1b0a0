"""What a column's heading says of its role. In each list, the likelier heading comes first."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

OWN_FIELDS = ("id", "conversation", "speaker", "time", "text", "image", "reply_to")

NESTED, OUTER = "nested ", "outer."
"""Before the headings of a JSON record's lists, and of the fields of the object that it is listed in."""

_MAX_HEADING_CHARS = 60
_WRAPPERS = re.compile(
    r"^(?:(?:data|payload|message|msg|event|item|record|attributes|fields|_source|node|meta)\.)+", re.I
)
_BETWEEN_DOTS = re.compile(r"\.(?:user|profile|person|info|details)(?=\.)", re.IGNORECASE)


@lru_cache(maxsize=2**14)
def _words(heading: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", heading)).replace("#", " no")
    bare = re.sub(r"(?<=.)(\(.*\)|\[.*\])|[\u0300-\u036f]|\b(utc|gmt)$", "", spaced.casefold().replace("_", " "))
    return tuple(re.findall(r"[\w\u3099\u309a]+", bare))


def key(heading: str) -> str:
    """The same for `Sent At (UTC)`, `sent_at` and `sentAt`. Empty for a cell that is too long to be a heading."""
    if len(heading) > _MAX_HEADING_CHARS:
        return ""
    if "." in heading and " " not in heading:  # `payload.from.user.name` says what `from.name` does.
        heading = _BETWEEN_DOTS.sub("", _WRAPPERS.sub("", heading))
    return "".join(_words(heading))


def _keys(*parts: str) -> list[str]:
    """Every heading made of one word from each part."""
    return [key("".join(words)) for words in product(*map(str.split, parts))]


_CHATS = (
    "conversation conv convo chat ticket thread session dialog dialogue case call room channel group interaction "
    "問い合わせ 問合せ お問い合わせ 会話 チケット スレッド セッション チャット 案件 受付 ルーム "
    "会话 对话 工单 群聊 會話 對話 工單 Vorgang Vorgangs Gespräch Gesprächs Unterhaltung Konversation Fall "
    "conversación conversa conversazione gesprek dossier caso chamado диалог чат"
)
_PEOPLE = (
    "speaker sender author from sentby writer participant person who talker poster createdby actor "
    "発言者 送信者 話者 投稿者 差出人 発信者 发送人 发送者 发言人 发言者 说话人 发送方 發送人 發送者 發言人 傳送者 "
    "Absender Sprecher Verfasser Autor Von expéditeur auteur locuteur intervenant émetteur remitente hablante emisor "
    "remetente mittente autore afzender spreker nadawca avsändare отправитель автор 보낸사람 발신자 de da van"
)
_ROLES = "role 役割 角色 Rolle rol ruolo"
_NAMES = "username name nickname displayname fullname 名前 氏名 姓名 昵称 暱稱 用户名 nom nombre nome naam имя"
_USERS = (
    "user human customer client visitor caller ユーザー お客様 顧客 用户 客户 用戶 客戶 "
    "Nutzer Benutzer Kunde utilisateur usuario cliente utente gebruiker klant"
)
_STAFF = "agent support operator 担当者 オペレーター 客服 Mitarbeiter conseiller agente operatore"
_BOTS = "assistant bot chatbot ai gpt chatgpt ボット アシスタント 助手 机器人 機器人 Assistent asistente assistente"
_PROMPTS = "prompt question query instruction input 質問 问题 提问 問題 Frage pregunta pergunta domanda vraag вопрос"
_ANSWERS = (
    "answer response reply completion output 回答 返信 応答 答案 回复 回覆 "
    "Antwort réponse respuesta resposta risposta antwoord ответ"
)
_MESSAGES = (
    "message msg content body utterance 本文 メッセージ 内容 発言 発話 テキスト 消息 信息 文本 正文 內容 訊息 "
    "Nachricht Nachrichtentext Inhalt texte contenu mensaje texto contenido mensagem conteúdo messaggio testo "
    "contenuto bericht tekst inhoud wiadomość treść meddelande сообщение текст 메시지 내용"
)
_ROLE_HEADINGS = [*_keys(_ROLES), *_keys("speaker sender author participant user actor", "role type label")]
_IDS = "id uuid no number nr nummer num key 番号 编号 編號 号"

USER_SIDE = frozenset(_keys(_USERS))
STAFF_SIDE = frozenset(_keys(_STAFF))
BOT_SIDE = frozenset(_keys(_BOTS))
LOOSE_TEXT = _keys(
    "comment comments tweet post review feedback complaint sentence description "
    "コメント 评论 留言 評論 Kommentar commentaire comentario commento"
)
"""Tables and JSON that are no chats use these too."""

_HEADINGS = {
    "text": [
        *_keys(f"text {_MESSAGES}"),
        *_keys("message msg chat comment utterance full plain body text note", "text body content message"),
        *_keys("メッセージ 発言 発話 問い合わせ お問い合わせ 消息 聊天 发言 訊息", "内容 內容 本文"),
        *_keys("message content body text", "parts"),
        *LOOSE_TEXT,
    ],
    "transcript": [
        *_keys("transcript transcription dialogue dialog messages log history 文字起こし Transkript Protokoll Verlauf"),
        *_keys("chat conversation call full dialogue", "transcript log history text"),
        *_keys("会話 対応 チャット 对话 聊天 会话 對話", "内容 內容 履歴 ログ 记录 記錄"),
        *_keys("Chatverlauf transcripción transcrição trascrizione conversation chat"),
    ],
    "prompt": [*_keys(_USERS, f"{_PROMPTS} message text utterance"), *_keys(_PROMPTS), *_keys(_USERS)],
    "answer": [
        *_keys(f"{_BOTS} {_STAFF} model", f"{_ANSWERS} message text utterance"),
        *_keys(f"{_ANSWERS} {_BOTS} {_STAFF}"),
    ],
    "conversation": [
        "conversation",
        *_keys(_CHATS, _IDS),
        *_keys("id n no numéro número", _CHATS),
        *_keys(_CHATS, "name title 名 名称"),
        *_keys(f"{_CHATS} chatsession chatroom"),
    ],
    "speaker": [
        *_keys(_PEOPLE),
        *_keys(f"{_PEOPLE} user creator by", "name displayname username 名"),
        *_ROLE_HEADINGS,
        *_keys(f"{_NAMES} {_USERS}"),
        *_keys("speaker sender author from user", "id email"),
        *_keys(_STAFF),
    ],
    "time": [
        *_keys("time timestamp datetime dateandtime ts sent sentat senton created createdat createtime when"),
        *_keys("message msg sent send created creation start", "time timestamp datetime"),
        *_keys("日時 時刻 時間 送信日時 时间 发送时间 时间戳 Zeit Uhrzeit Zeitstempel Zeitpunkt Gesendet"),
        *_keys("heure horodatage dateetheure hora fechayhora datahora ora orario tijd czas tid время 시간"),
        *_keys("opened started start posted received"),
    ],
    "date": _keys("date day messagedate sentdate datesent 日付 年月日 日期 Datum Tag jour fecha data дата 날짜"),
    "id": ["id", *_keys("message msg tweet comment メッセージ 消息", "id uuid"), "uuid"],
    "reply_to": [
        *_keys("replyto inreplyto parent"),
        *_keys("replyto inreplyto inresponseto parent", "id messageid tweetid"),
    ],
    "image": _keys(
        "image imagepath imagefile photo picture screenshot attachment attachments 画像 添付ファイル 图片 圖片 附件 "
        "Bild Anhang imagen imagem immagine afbeelding"
    ),
}
_RANKS = {role: {name: rank for rank, name in enumerate(dict.fromkeys(names))} for role, names in _HEADINGS.items()}
_TIME_ENDING = re.compile(r"( at| on|time|timestamp|date|datum|zeit|日時|時刻|日|时间|時間|日期)$|^(date|fecha|data) ")
_OTHER_DAYS = frozenset(_keys("birth birthday purchase order due deadline expiry delivery closed resolved resolution"))
_WRITER = re.compile(
    r"reviewer|commenter|member|guest|diner|resident|tenant|patient|player|applicant|volunteer|reporter|requester|buyer"
    r"|(?:(?:post|writt|enter|logg|submitt|report|rais|add|creat)e[dn]|comment|note|entry) by"
)
_ACCOUNTS = ("handle", "screenname", "username", "login")
_SENDERS = tuple({*_keys(f"{_PEOPLE} {_ROLES}")} - {"person", "participant", "talker"})
_NAME_WORDS = frozenset([*_keys(_NAMES), *_keys("nick realname screenname alias")])
_NOT_THE_WRITER = frozenset(
    _keys(f"to recipient receiver file attachment company organization organisation team product last outer {_CHATS}")
)
_NOT_A_PERSON = frozenset(_keys("category type label status tag topic subject sentiment intent priority to recipient"))


def ranked(headings: list[str], role: str) -> list[int]:
    """The columns whose headings suggest a role, the likeliest first. Our own name for it beats any other."""
    ranks = _RANKS[role]
    named = [index for index, heading in enumerate(headings) if key(heading) in ranks]
    return sorted(named, key=lambda index: (headings[index].lower() != role, ranks[key(headings[index])]))


def names_a_text(heading: str) -> bool:
    return key(heading) in _RANKS["text"] and key(heading) not in LOOSE_TEXT


def is_known(heading: str) -> bool:
    return any(key(heading) in ranks for ranks in _RANKS.values())


def name_content(headings: Iterable[str]) -> bool:
    """Whether some column under these headings would hold what was said. A `customer` alone is only a name."""
    names = set(map(key, headings))
    if names & USER_SIDE and names & STAFF_SIDE:
        return True
    names -= USER_SIDE | STAFF_SIDE
    return "image" in names or any(_RANKS[role].keys() & names for role in ("text", "transcript", "prompt", "answer"))


def hints_at_time(heading: str) -> bool:
    return bool(key(heading) and _TIME_ENDING.search(" ".join(_words(heading))))


def may_be_time(heading: str) -> bool:
    return not (key(heading) and _OTHER_DAYS.intersection(_words(heading)))


def is_party(word: str) -> bool:
    """As `customer`, `agent` and `bot` are."""
    return any(key(word) in side for side in (USER_SIDE, STAFF_SIDE, BOT_SIDE))


def names_a_role(heading: str) -> bool:
    """It says what kind of person wrote, and not who."""
    return key(heading) in _ROLE_HEADINGS or _words(heading)[-1:] == ("role",)


def names_a_person(heading: str) -> bool:
    """As "Reviewer name", "Posted by" and "Guest" do."""
    words = [word for word in _words(heading) if word not in ("full", "name", "id", "handle", "username", "screen")]
    return bool(_WRITER.fullmatch(" ".join(words))) or key(heading).endswith(_ACCOUNTS)


def names_a_writer(heading: str) -> bool:
    """Unlike a bare "Name", which a product has too."""
    return (bool(ranked([heading], "speaker")) and key(heading) != "name") or names_a_person(heading)


def names_a_sender(heading: str) -> bool:
    """Unlike "Name" and "Contact", which may be the other party's on every row."""
    return bool(key(heading)) and key(heading).startswith(_SENDERS)


def names_a_name(heading: str) -> bool:
    """As "accountName" and "Nick" do, but not "Recipient name"."""
    words = _words(heading) if key(heading) else ()
    return bool(words) and words[-1] in _NAME_WORDS and _NOT_THE_WRITER.isdisjoint(words[-3:])


def names_a_sum(heading: str) -> bool:
    return key(heading) in ("price", "unitprice", "debit", "credit", "balance", "qty", "quantity", "sku", "stock")


def names_a_level(heading: str) -> bool:
    return key(heading).endswith(("level", "levelname", "severity", "lvl"))


def names_an_id(heading: str) -> bool:
    return bool(key(heading)) and _words(heading)[-1] in ("uid", *_IDS.split(), "ref", "reference", "code")


def names_a_channel(heading: str) -> bool:
    return key(heading) in ("channel", "room", "group")


def may_be_speaker(heading: str) -> bool:
    return not is_known(heading) and not (key(heading) and _NOT_A_PERSON.intersection(_words(heading)))


def says_utc(heading: str) -> bool:
    return bool(re.search(r"(?<![a-z])(utc|gmt)(?![a-z]| ?[+-])", heading.lower()))
