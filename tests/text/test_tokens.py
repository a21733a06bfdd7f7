import pytest

from streamsent.errors import StreamsentError
from streamsent.text import LONGEST_TEXT, words
from streamsent.text.batches import spell_out


def tokens(text):
    """Each token is its kind's letter, then its spelling."""
    return next(spell_out([text])).strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great DAY", "Wgreat Wday"),
        ("𝐭𝐞𝐫𝐫𝐢𝐛𝐥𝐞 ｔｅｒｒｉｂｌｅ ᴛᴇʀʀɪʙʟᴇ ⓑⓐⓓ", "Wterrible Wterrible Wterrible Wbad"),
        ("Häagen-Dazs cafe\u0301 Straße ﬁne Ørsted", "Whaagen Wdazs Wcafe Wstrasse Wfine Worsted"),
        ("Zentro™ ter\u200bri\u00adble\u00a0day", "Wzentro Wterrible Wday"),
        ("H&amp;M &amp;lt;3 it&#39;s &#x1F621; &eacute;", "Wh P& Wm E<3 Wit C's E😡 We"),
        ("AT&T; R&D &nope; &#; &#xZZ;", "Wat P& Wt P; Wr P& Wd P& Wnope P; P& P# P; P& Hx Tzz P;"),
        ("RT @user_b: fine", "Ruser_b Wfine"),
        ("please RT @user_b", "Wplease Wrt Muser_b"),
        ("@a@host.social @b.bsky.social thanks@c @d.Thanks", "Ma Mb Wthanks Mc Md P. Wthanks"),
        ("see https://t.co/a?b=(c) now", "Wsee Lhttps Wnow"),
        ("wowhttp://t.co/a😡 www.a.xyz bit.ly/x", "Wwow Lhttp E😡 Lwww Lbit.ly"),
        ("Booking.com, help@a-b.org", "Dbooking.com P, Dhelp@a-b.org"),
        ("late.Again and/or 3.5", "Wlate P. Wagain Wand P/ Wor W3 P. W5"),
        ("#NotGood #not_good #NYCTraffic", "Hnot Tgood Hnot Tgood Hnyc Ttraffic"),
        ("bad#fail#Day2 ##so", "Wbad Hfail Hday T2 P# Hso"),
        ("$AAPL $5 Ke$ha", "Saapl P$ W5 Wke P$ Wha"),
        ("we'll 'quote' dogs' O'Neil's", "Wwe C'll Wquote Wdogs Wo'neil C's"),
        ("superb!!!!!!! so… what?!", "Wsuperb P!! Wso P.. Wwhat P? P!"),
        (":-))) =] ;) :D :'( (: ): -_- </3", "E:) E:) E;) E:d E:'( E:) E:( E-_- E</3"),
        ("note:Delays (see):this 10:30", "Wnote P: Wdelays P( Wsee P) P: Wthis W10 P: W30"),
        ("delivery😡😡", "Wdelivery E😡 E😡"),
        ("❤\ufe0f 👍🏿 🤦🏽\u200d♂\ufe0f 🇬🇧🇫🇷", "E❤ E👍 E🤦 E🇬🇧 E🇫🇷"),
        ("\U0001fa77 \U0001fae9", "E\U0001fa77 E\U0001fae9"),  # Newer than Python 3.11's tables.
        ("Zentroの小米 Привет", "Wzentro Wの W小 W米 Wпривет"),
        ("lovely\x00day \ud83d", "Wlovely Wday"),
        ("", ""),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize("apostrophe", "'’‘ʼ´`")
def test_every_apostrophe_is_one(apostrophe):
    assert tokens(f"isn{apostrophe}t Pear{apostrophe}s") == "Wisn't Wpear C's"


def test_nothing_carries_over_from_one_text_to_the_next():
    texts = ["a &", "amp; b", "#", "tag", "x\u200d", "😡", "", "http:", "//a"] * 100
    assert list(spell_out(texts)) == [next(spell_out([text])) for text in texts]


def test_words_are_clean_and_keep_hashtags_whole():
    texts = ["RT @a: Zentro's app WON'T load!! #Bad_Service http://t.co/x 😡 @b $ZEN", "", "..."]
    assert words(texts) == [["zentro", "app", "won't", "load", "#badservice"], [], []]


def test_a_text_past_the_limit_is_refused():
    assert words(["a" * LONGEST_TEXT, "b"])[1] == ["b"]
    with pytest.raises(StreamsentError, match="limit of 1,000,000 characters"):
        words(["a" * (LONGEST_TEXT + 1)])
