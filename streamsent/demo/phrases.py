"""What the sample posts are made of. The brands are invented, and the words are model-written.

Alternatives are separated by |. In a sentence, {brand}, {thing}, {city}, {n} and {day} are blanks.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Brand:
    name: str
    per_second: float
    mix: tuple[float, float, float]
    """The usual parts of negative, neutral and positive posts."""
    things: str
    sentences: tuple[str, str, str]
    """Negative, neutral and positive ones that suit only this brand."""


BRANDS = (
    Brand(
        "Zentro",
        4.5,
        (0.17, 0.43, 0.40),
        "crew|lounge|app|boarding|seat|check-in",
        (
            "{brand} lost my bag in {city}, awful|no legroom at all on {brand}, miserable trip",
            "flying {brand} to {city} on {day}|which terminal does {brand} use in {city}?",
            "smooth flight to {city} with {brand}, lovely crew|got a free upgrade, thanks {brand}!",
        ),
    ),
    Brand(
        "Quillo",
        3.4,
        (0.22, 0.45, 0.33),
        "phone|battery|screen|keyboard|update|charger",
        (
            "my {brand} died at {n}% again, useless|the {brand} update broke my bluetooth, ugh",
            "moving my photos over to the {brand} on {day}|does the {brand} take a second sim?",
            "two days on one charge with my {brand}, amazing|my {brand} feels so fast, love it",
        ),
    ),
    Brand(
        "Brewhaven",
        3.0,
        (0.10, 0.32, 0.58),
        "flat white|cold brew|barista|cinnamon bun|oat latte|playlist",
        (
            "burnt coffee and a rude welcome at {brand}|{brand} got my order wrong again, annoying",
            "meeting at the {brand} in {city} on {day}|what time does {brand} open on {day}?",
            "best start to the day, coffee at {brand}|{brand} remembered my order, so sweet",
        ),
    ),
    Brand(
        "Voltique",
        2.3,
        (0.20, 0.52, 0.28),
        "range|dashboard|charging|service centre|steering|test drive",
        (
            "third broken {brand} charger this week, a joke|my {brand} rattles like mad, hate it",
            "charging the {brand} outside {city}|{brand} reports its sales figures on {day}",
            "drove my {brand} to {city} on one charge, brilliant|the {brand} is so fun to drive",
        ),
    ),
    Brand(
        "Nimbra",
        2.0,
        (0.46, 0.39, 0.15),
        "broadband|router|billing|helpline|signal|contract",
        (
            "{brand} put my bill up, what a rip-off|{brand} wifi keeps dropping, sick of it",
            "{brand} engineer is coming on {day}|is {brand} fibre available in {city}?",
            "{brand} fixed my line in {n} minutes, impressed|{brand} fibre is wonderfully quick",
        ),
    ),
    Brand(
        "Munchly",
        1.6,
        (0.29, 0.35, 0.36),
        "delivery|courier|menu|tracking|packaging|discount",
        (
            "cold soggy pizza from {brand}, disgusting|{brand} forgot half my order, terrible",
            "ordering {brand} for the office on {day}|does {brand} deliver in {city}?",
            "hot ramen in {n} minutes, {brand} you beauty|delicious dinner thanks to {brand}",
        ),
    ),
)

SENTENCES = (
    "the {brand} {thing} is terrible|so disappointed with the {brand} {thing}|"
    "not happy with the {brand} {thing} at all|why is the {brand} {thing} always this bad|"
    "worst {thing} I have ever had, never again {brand}|fed up with {brand} and their {thing}|"
    "I wanted to like the {brand} {thing} but it is awful|{brand} has become such a mess|"
    "{n} minutes wasted on the {brand} {thing}, ridiculous|paying this much for {brand} is a scam|"
    "complained to {brand} on {day} and still no reply, pathetic|I regret ever choosing {brand}|"
    "whoever designed the {brand} {thing} should be ashamed|{brand} let me down again",
    "has anyone tried the {brand} {thing}?|reading about the {brand} {thing} in the paper|"
    "{brand} is changing its {thing} from {day}|{brand} is opening an office in {city}|"
    "question for {brand} customers about the {thing}|saw a {brand} advert on the bus in {city}|"
    "my sister starts at {brand} on {day}|comparing {brand} with a few others this week|"
    "{brand} names a new head for its {city} team|where do I find my {brand} account number?",
    "I love the {brand} {thing}|the {brand} {thing} is excellent|"
    "really happy with the {brand} {thing}|great {thing} from {brand} as always|"
    "would recommend {brand} to anyone, such a fantastic {thing}|so impressed by {brand}|"
    "had my doubts but the {brand} {thing} is wonderful|switching to {brand} was my best decision|"
    "big thanks to the kind {brand} team in {city}|{brand} support was quick and friendly today|"
    "my dad is thrilled with the {brand} {thing}|five stars for {brand}, worth every penny|"
    "{brand} just keeps getting better|a year with {brand} and I still adore the {thing}",
)
"""Negative, neutral and positive ones that suit any brand."""

OPENINGS = (
    "honestly, |ugh, |seriously, |well, |right, |look, ",
    "so, |okay, |hmm, ",
    "honestly, |okay, |wow, |have to say, |oh, |well, ",
)
ENDINGS = (
    " 😡| 😞| 🙄|. Do better.|. Not good enough.|!!|. So frustrating.|. Unbelievable.",
    ".|...",
    "!|!!| 😍| 🙌| :)| 👏|. Made my day.|. Well done!",
)

OUTAGE = (
    "{brand} system outage and my flight to {city} is cancelled, terrible|"
    "stranded in {city} by the {brand} outage and nobody will help|"
    "flight cancelled, no refund, no hotel. {brand} is a disgrace|"
    "{n} minutes on hold with {brand} about my cancelled flight, awful|"
    "stranded at the gate with two kids, furious with {brand} #ZentroDown|"
    "the stupid {brand} outage has ruined our trip to {city}|"
    "every {brand} flight out of {city} cancelled, what a mess #ZentroDown|"
    "I want a refund, {brand}. This outage is a nightmare|"
    "missing my sister's wedding because {brand} cancelled on us, heartbroken|"
    "horrible queues in {city}, {brand} staff know nothing about the outage|"
    "{brand} outage: app down, website down, phones dead. Shocking|"
    "sleeping on the airport floor thanks to the {brand} outage, disgusting|"
    "cancelled twice in one day, I will never fly {brand} again|"
    "{brand} left us stranded overnight and refuses a refund, appalling|"
    "no apology from {brand} for the outage, shameful #ZentroDown|"
    "lost a whole day of holiday to {brand}, so angry #ZentroDown"
)
LAUNCH = (
    "the new {brand} Fold is gorgeous|just preordered the {brand} Fold, so excited|"
    "the night camera on the {brand} Fold is amazing|what a brilliant keynote from {brand}|"
    "tried the {brand} Fold in {city} and I love it|best launch in years, {brand} #QuilloFold|"
    "that hinge is beautiful, great work {brand}|can't wait for my {brand} Fold on {day}"
)

CITIES = "Lisbon|Oslo|Denver|Dublin|Toronto|Leeds|Austin|Madrid|Glasgow|Boston|Vienna|Perth"
DAYS = "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"
