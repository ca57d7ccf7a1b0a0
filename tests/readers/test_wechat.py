import csv
import io

from tests.readers.samples import picture, read_all, read_one, write
from tests.readers.test_workbook import workbook

COLUMNS = "localId TalkerId Type SubType IsSender CreateTime Status StrContent StrTime Remark NickName Sender"
HEADER = COLUMNS.split()


def row(number, content, type=1, mine=0, talker=4, remark="园丁老周", nickname="青山", sender="wxid_zhou"):
    time = 1741000000 + 60 * number
    return [number, talker, type, 0, mine, time, "", content, "2025-03-03 19:07:40", remark, nickname, sender]


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


ROWS = [
    row(1, "种子到了，明天来拿"),
    row(2, "好的,\n<b>谢谢</b>", mine=1),
    row(3, '<?xml version="1.0"?><msg><img aeskey="00aa"/></msg>', type=3),
    row(4, "<revokemsg>对方撤回了一条消息</revokemsg>", type=10000),
    row(5, "<voipmsg/>", type=50),
    row(
        6, "<msg><appmsg><title>种植 &amp; 浇水</title><url><![CDATA[https://a.invalid]]></url></appmsg></msg>", type=49
    ),
    row(7, '<msg><location x="1" label="东门花市"/></msg>', type=48),
    row(8, "", type=34),
]
WECHATMSG = table(HEADER, *ROWS)
WECLONE = table(
    ["id", "MsgSvrID", "type_name", "is_sender", "talker", "room_name", "msg", "src", "CreateTime"],
    [1, "9001", "文本", 0, "wxid_zhou", "77@chatroom", "几点开门", "", "2025/3/4 9:15"],
    [2, "9.002E+18", "图片", 1, "wxid_own", "77@chatroom", "图片", "File\\Image\\a.dat", "2025/3/4 9:16"],
    [3, "9003", "系统通知", 0, "wxid_zhou", "77@chatroom", "小林加入了群聊", "", "2025/3/4 9:17"],
    [
        4,
        "9004",
        "引用回复",
        0,
        "wxid_lin",
        "77@chatroom",
        "<msg><title>九点</title><refermsg><svrid>9001</svrid></refermsg></msg>",
        "",
        "2025/3/4 9:18",
    ],
)
DAMAGE_SAMPLES = {"wechatmsg": WECHATMSG.encode(), "weclone": WECLONE.encode()}


def test_wechatmsg(tmp_path):
    saved = [WECHATMSG.encode("utf-8-sig"), WECHATMSG.encode("gbk"), workbook(Chat=[HEADER, *ROWS])]
    for result in (read_one(tmp_path / "chat", content) for content in saved):
        assert [(m.speaker, m.text) for m in result.messages] == [
            ("园丁老周", "种子到了，明天来拿"),
            ("me", "好的,\n<b>谢谢</b>"),
            ("园丁老周", "<image>"),
            ("园丁老周", "种植 & 浇水\nhttps://a.invalid"),
            ("园丁老周", "<location> 东门花市"),
            ("园丁老周", "<voice message>"),
        ]
        assert result.times[0] == "2025-03-03T11:07:40+00:00"
        assert {message.conversation_title for message in result.messages} == {"园丁老周"}
        assert [skipped.reason for skipped in result.skipped] == ["Notice: 对方撤回了一条消息", "Notice: A call"]


def test_one_table_may_hold_several_chats(tmp_path):
    other = {"talker": 5, "remark": "", "nickname": "小林", "sender": "wxid_lin"}
    content = table(HEADER, row(1, "早"), row(2, "早", mine=1, **other), row(3, "早", **other))
    result = read_one(tmp_path / "all.csv", content)
    assert (result.format, [m.conversation_title for m in result.messages]) == ("wechat", ["园丁老周", "小林", "小林"])
    assert len({message.conversation_key for message in result.messages}) == 2


def test_a_later_export_repeats_a_message_although_its_sender_was_renamed(tmp_path):
    [first] = read_one(tmp_path / "a.csv", table(HEADER, row(2, "早"))).messages
    _, again = read_one(
        tmp_path / "b.csv", table(HEADER, row(1, "喂", remark="周"), row(2, "早", remark="周"))
    ).messages
    assert (first.conversation_key, first.identity) == (again.conversation_key, again.identity)


def test_a_table_that_has_been_through_a_spreadsheet(tmp_path):
    header = [name.replace("IsSender", "Is Sender") for name in HEADER]
    content = table(header, row(1, "早", type="1.0", mine="1.0"), row(2, "<msg/>", type="3E+00"), ["Total", 8, 4, 0, 1])
    result = read_one(tmp_path / "chat.csv", content)
    assert [(m.speaker, m.text) for m in result.messages] == [("me", "早"), ("园丁老周", "<image>")]
    assert [skipped.where for skipped in result.skipped] == ["line 4"]


def test_weclone(tmp_path):
    write(tmp_path / "chat.csv", WECLONE)
    write(tmp_path / "File/Image/a.dat", picture())
    [result] = read_all(tmp_path)
    assert [(m.source_id, m.speaker, m.text, m.reply_to) for m in result.messages] == [
        ("9001", "wxid_zhou", "几点开门", None),
        ("2", "me", "<image>", None),
        ("9004", "wxid_lin", "九点", "9001"),
    ]
    assert (result.times[0], result.images) == ("2025-03-04T09:15:00", [("a.dat", picture())])


def test_a_wechat_pay_bill_is_not_a_chat(tmp_path):
    rows = [
        ["微信支付账单明细"],
        *[["共1笔记录"]] * 15,
        ["交易时间", "交易类型", "交易对方", "商品", "收/支", "金额(元)"],
        ["2025-03-04 09:15:00", "商户消费", "东门花市", "向日葵种子两包", "支出", "¥12.00"],
    ]
    for content in (table(*rows), workbook(Bill=rows)):
        assert "WeChat Pay bill" in read_one(tmp_path / "bill", content).error
