"""What English words do to their neighbours. A model keeps its own copy, in its lexicon."""

NEGATOR = 1
FILLER = 2  # Negation passes over it: "not *really* *a* fan".
IDIOM = 4  # Negation ends at it: "can't *wait* to try it".
PAUSE = 8  # A symbol, which negation ends before.
COMMA = 16
FULL_STOP = 32
CONTRAST = 64  # What came before it counts for less.
CONCESSION = 128  # What follows it counts for less, up to the next comma.
ABILITY = 256  # "Could not be happier" is the opposite of "is not happier".
DROPPED = 512  # A stop word.
TAG_EDGE = 1024  # The first word of a hashtag, or the first after one.
STRETCHED = 2048
LINKER = 4096  # It begins a new thought, which negation does not enter.

_ROLES = {
    NEGATOR: """not no never nothing nobody noone none nowhere neither nor without hardly barely
        scarcely""",
    FILLER: """really very so too that this all at even quite exactly particularly especially
        actually entirely totally completely always ever yet still remotely super overly truly
        absolutely necessarily much as such a an the any my your our their his her its it i you we
        they me them be been being am is are was were 's have has had to of fucking freaking " *""",
    IDIOM: """only just doubt wait wonder matter stop help beat beats enough mention forget""",
    LINKER: """and because cause cuz since after before when until till while if unless though tho
        except then instead""",
    COMMA: """, ,, ; : - -- ( )""",
    FULL_STOP: """. .. ! !! ? ??""",
    CONTRAST: """but however nevertheless nonetheless""",
    CONCESSION: """although altho despite""",
    ABILITY: """can could""",
}
ROLES = {word: role for role, words in _ROLES.items() for word in words.split()}

_AUXILIARIES = "do does did is are was were has have had could would should must need might"
_NEGATED = {verb + "n": verb for verb in _AUXILIARIES.split()} | {
    "can": "can",
    "won": "will",
    "shan": "shall",
    "ain": "is",
}
_SPELLED_OUT = """cannot=can+not dnt=do+not dosent=does+not dosen't=does+not n't=not dunno=not+know
    'll=will 've=have 're=are 'm=am 'd=would im=i+am ive=i+have youre=you+are youve=you+have
    youll=you+will youd=you+would theyre=they+are theyve=they+have theyll=they+will weve=we+have
    theyd=they+would itll=it+will its=it+'s thats=that+'s whats=what+'s theres=there+'s hes=he+'s
    shes=she+'s heres=here+'s wheres=where+'s whos=who+'s lets=let+'s couldve=could+have
    wouldve=would+have shouldve=should+have"""
CONTRACTIONS = {
    **{stem + end: (verb, "not") for stem, verb in _NEGATED.items() for end in ("'t", "t")},
    **{
        short: tuple(full.split("+"))
        for short, full in (pair.split("=") for pair in _SPELLED_OUT.split())
    },
}


def role_of(word: str) -> int:
    """Symbols and emoji are pauses, so that nothing negates them."""
    return ROLES.get(word, 0 if word[:1].isalnum() else PAUSE)
