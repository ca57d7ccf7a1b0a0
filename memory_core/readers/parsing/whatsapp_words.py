"""What WhatsApp itself writes into an export, in the languages that are known here."""

import re

# Whole messages that no one typed.
NOT_SAID = re.compile(
    r"(This message was deleted|You deleted this message( as admin)?|This message was deleted by (an )?admin.{0,80}"
    r"|Missed (group )?(voice|video) call|Waiting for this message(\. This may take a while)?"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (Gruppen-?)?(Sprach|Video)anruf"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|(Videol|L)lamada( de voz)? perdida"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Appel (vocal|vidéo) manqué"
    r"|Mensagem apagada|Ess?t?a mensagem foi apagada|(Você apagou|Apagou) es[st]a mensagem"
    r"|(Chamada|Ligação) de (voz|vídeo) perdida"
    r"|Questo messaggio è stato eliminato|Hai eliminato questo messaggio|(Chiamata vocale|Videochiamata) persa"
    r"|Dit bericht is verwijderd|(Je hebt|U hebt) dit bericht verwijderd|Gemiste (spraak|video-?)oproep"
    r"|(Данное|Это) сообщение удалено|Вы удалили (данное|это) сообщение|Пропущенный (аудио|видео)звонок"
    r"|Пропущенный голосовой вызов|Це повідомлення (було )?видалено|Ви видалили це повідомлення"
    r"|Ta wiadomość została usunięta|Usunięto tę wiadomość|Tato zpráva byla odstraněna|Acest mesaj a fost șters"
    r"|Det här meddelandet har raderats|Denne besked blev slettet|Denne meldingen ble slettet|Tämä viesti poistettiin"
    r"|Bu mesaj silindi|Bu mesajı sildiniz|Cevapsız (sesli|görüntülü) arama|Αυτό το μήνυμα διαγράφηκε"
    r"|Pesan ini (telah )?dihapus|Anda (telah )?menghapus pesan ini|Panggilan (suara|video) tak terjawab"
    r"|Mesej ini telah dipadam|Tin nhắn này đã bị xóa|ข้อความนี้ถูกลบ(แล้ว)?"
    r"|تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|این پیام حذف شد|הודעה זו נמחקה|מחקת את ההודעה הזו"
    r"|यह (मैसेज डिलीट कर दिया गया|संदेश हटा दिया गया)( है| था)?"
    r"|(此|这条)消息已被?删除|[你您]已?删除了?(此|这条)消息|此訊息已被?刪除|[你您]已刪除此訊息|未接(语音|视频)通话|未接(語音|視訊)(通話|來電)"
    r"|このメッセージ(は削除されました|を削除しました)|삭제된 메시지입니다|이 메시지[는가] 삭제되었습니다)[.。।]?"
)
EDITED = re.compile(
    r"<(This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje|Ce message a été modifié"
    r"|Mensagem editada|Esta mensagem foi editada|Questo messaggio è stato modificato|Dit bericht is bewerkt"
    r"|Сообщение изменено|Bu mesaj düzenlendi|Pesan ini diedit|ההודעה נערכה|تم تعديل هذه الرسالة"
    r"|(此|这条)消息已编辑|此訊息已編輯|このメッセージは編集されました)[.。]?>$"
)
ENCRYPTION = re.compile(
    r"end-to-end|Ende-zu-Ende|de extremo a extremo|de bout en bout|ponta a ponta|сквозным шифрованием|uçtan uca"
    r"|מקצה לקצה|تمام[ًاً]+ بين|端[到對]端|エンドツーエンド",
    re.IGNORECASE,
)
CALL = re.compile(r"(Missed |Silenced )?(group )?(voice|video) call\b|(Verpasster )?(Sprach|Video)anruf", re.IGNORECASE)
# The start of an Android notice that goes on to a colon.
NOTICE_VERB = re.compile(
    r" (changed (the|this|their) |created (the )?group|pinned a message|hat (den Betreff|die Gruppe)"
    r"|cambió (el|la) |creó el grupo|a (modifié|créé) (le|la|l['’])|(mudou|alterou) (o|a) |criou o grupo)"
)
ATTACHED = re.compile(
    r"attached|anhang|angehängt|adjunt|joint|allegato|anex|bijge|bijlage|添付|附件|附加|첨부|добавлен|вложен|прикреп"
    r"|ekli|eklendi|terlampir|załącz|bifog|vedh|vedl|liite|مرفق|מצורף|แนบ|đính kèm",
    re.IGNORECASE,
)
# As iOS ends a message whose media is left out, for an export that has lost its direction marks.
OMITTED = re.compile(
    r"(?:^|\s)(?:Contact card|video note|\w+) (omitted|weggelassen|weggelaten|omitid[oa]|omise?|absente?|omess[oa]"
    r"|ocultad[oa]|отсутствует|опущена?|dahil edilmedi|tidak disertakan)$"
)
# Names of the file or the zip, without the suffix.
TITLES = [
    re.compile(pattern)
    for pattern in (
        r"WhatsApp[ -][Cc]hat (?:with|mit|met|med|-) (.+)",
        r"(?:Chat de|Chat|Czat|Discussion|Conversa do|Conversa no|Чат) WhatsApp (?:con|avec|com|dengan|z|с) (.+)",
        r"(.+) ile WhatsApp Sohbeti",
        r"(.+?) ?との ?WhatsApp ?チャット",
        r"[与與] ?(.+?) ?的 ?WhatsApp ?(?:聊天|對話)",
    )
]
