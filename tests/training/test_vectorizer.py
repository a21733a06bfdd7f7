import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from streamsent import TweetVectorizer
from tests.training.corpus import corpus

PLAIN = {"ngrams": 1, "weighting": "binary", "normalise": False, "pieces": False, "min_count": 1}


def terms(text, fitted_on=None, **options):
    vectorizer = TweetVectorizer(**PLAIN | options).fit(fitted_on or [text])
    row = vectorizer.transform([text])
    names = vectorizer.get_feature_names_out()[row.indices]
    return {name: round(float(value), 3) for name, value in zip(names, row.data, strict=True)}


def negated(text, **options):
    return {name[4:] for name in terms(text, **options) if name.startswith("NOT_")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NOT impressed, Zentro", "impressed"),
        ("Nobody likes the new checkout page", "likes new checkout"),
        ("No faults after a year", "faults"),
        ("The case isn't pretty but I love it", "pretty"),
        ("I did not order dessert. Wonderful meal", "order dessert"),
        ("Not only cheap", "only"),
        ("No doubt my favourite", "doubt"),
        ("Can't wait to unbox it", "wait"),
        ("nothing but trouble", ""),
        ("not happy 😡 awful", "happy"),
        ("not happy #fail", "happy"),
        ("good #NotGood awful", "good"),
        ('never a "good" day', "good day"),
    ],
)
def test_negation_reaches_a_few_words(text, expected):
    assert negated(text) == set(expected.split())


def test_each_kind_of_negation():
    text = "doesn't really like cold tea and cake, sorry"
    assert terms("doesn't really like", negation="next").keys() == {"does", "really", "NOT_like"}
    assert negated(text, negation="none") == set()
    assert negated(text, negation="next") == {"like"}
    assert negated(text, reach=2) == {"like", "cold"}
    assert negated(text, negation="clause") == {"really", "like", "cold", "tea", "and", "cake"}


def test_a_negator_is_paired_with_the_words_that_it_reaches():
    assert "<cannot> … happier" in terms("couldn't be happier")
    assert "not … happier" in terms("isn't happier")


@pytest.mark.parametrize(
    ("text", "lessened"),
    [
        ("Hi. Nice box but awful", "nice box"),
        ("Nice box. However awful", "nice box ."),
        ("Although slow, lovely", "although slow"),
        ("nothing but trouble", ""),
    ],
)
def test_the_clause_that_is_overruled_counts_for_less(text, lessened):
    assert {name for name, value in terms(text).items() if value == 0.5} == set(lessened.split())
    assert set(terms(text, contrast=1).values()) == {1}


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("isn't good", "isnt good|is not good|ISN`T GOOD|is #NotGood|is #notgood|#isntgood"),
        ("I'm sure it's so", "im sure its so|i am sure it’s so"),
        ("can't", "cannot|cant|can not"),
        ("@a bad http://a.co", "@b @c's bad www.b.org|$ZEN bad c.com"),
        ("2015", "31415|4th"),
    ],
)
def test_spellings_that_read_alike(text, same):
    fitted_on = [text, "good"]
    for other in same.split("|"):
        assert terms(other, fitted_on, ngrams=2) == terms(text, fitted_on, ngrams=2)


def test_stretched_words_are_respelled():
    known = ["to to to too god good love sooo so"]
    assert terms("goooodddd looove toooo", known).keys() == {"good", "love", "too", "<stretched>"}


def test_only_hashtags_are_split():
    assert terms("#badservice", ["bad service"]).keys() == {"bad", "service"}
    assert terms("badservice #badservicex", ["bad service"]) == {}


def test_an_unknown_word_gives_its_pieces():
    known = ["awful lawful unlawful"]
    assert terms("awfuls", known, pieces=True) == {"~awfu": 0.408, "~wful": 0.408}
    assert terms("awfuls", known) == {}


def test_ngrams_have_marks_for_start_and_end():
    pairs, triples = {"<s> so", "so good", "good </s>"}, {"<s> so good", "so good </s>"}
    assert terms("so good", ngrams=2).keys() == {"so", "good", "</s>"} | pairs
    assert terms("so good", ngrams=3).keys() == {"so", "good", "</s>"} | pairs | triples


def test_backoff_takes_the_longest_known_ngram_at_a_discount():
    assert terms("a b c a", ["x a b c y"], ngrams=3, backoff=True) == {
        "a": 0.6,
        "a b": 0.8,
        "a b c": 1.0,
        "</s>": 0.6,
    }


def test_binary_and_counts():
    assert terms("bad bad day") == {"bad": 1, "day": 1}
    assert terms("bad bad day", weighting="counts") == {"bad": 2, "day": 1}


def test_tfidf_is_scikit_learns_even_for_a_text_of_thousands_of_terms():
    long = " ".join(f"w{'x'.join(str(number % 3_000))}" for number in range(5_000))
    texts = ["bad bad bad day", "good day", "good good food today", long]
    ours = TweetVectorizer(**PLAIN | {"weighting": "tfidf", "normalise": True}).fit(texts)
    theirs = TfidfVectorizer(sublinear_tf=True, vocabulary=ours.get_feature_names_out())
    assert ours.transform(texts).shape[1] == 3_005
    assert np.allclose(ours.transform(texts).toarray(), theirs.fit_transform(texts).toarray())


def test_stems_and_lemmas():
    text = "breaking broken happily mice"
    assert terms(text, reduce="stem").keys() == {"break", "broken", "happili", "mice"}
    assert terms("broken mice", reduce="lemma").keys() == {"break", "mouse"}
    assert terms("loving", ["loved"], reduce="stem").keys() == {"love"}
    assert negated("nots good", reduce="stem") == set()


@pytest.mark.parametrize("stop_words", ["english", ["The", "is", "not", "never"], 2])
def test_negators_survive_any_stop_words(stop_words):
    text = "not not not the the tea is is never good"
    kept = terms(text, stop_words=stop_words, negation="none").keys()
    assert kept == {"not", "tea", "never", "good"}


def test_rare_terms_are_left_out_and_extra_words_are_not():
    vectorizer = TweetVectorizer(**PLAIN | {"min_count": 2}, extra_words=["Superb", "two words"])
    names = vectorizer.fit(["bad day", "bad bad food"]).get_feature_names_out()
    assert names.tolist() == ["bad", "<unknown>", "superb", "NOT_superb"]
    assert terms("bad bad day", max_terms=1).keys() == {"bad"}


def test_selection_keeps_the_most_telling_terms():
    texts, labels = corpus()
    everything = TweetVectorizer(**PLAIN).fit(texts)
    merits = mutual_info_classif(everything.transform(texts).sign(), labels)
    merit = dict(zip(everything.get_feature_names_out(), merits, strict=True))
    by_information, by_chi2 = (
        TweetVectorizer(**PLAIN, select=select, keep=8).fit(texts, labels).get_feature_names_out()
        for select in ("mutual-information", "chi2")
    )
    assert np.allclose(sorted(map(merit.get, by_information)), np.sort(merits)[-8:])
    assert len(by_chi2) == 8
    assert "at" in by_chi2
    assert "app" not in by_chi2


@pytest.mark.parametrize(
    "option",
    [{"ngrams": 4}, {"negation": "x"}, {"reduce": "x"}, {"select": "x"}, {"stop_words": "the"}],
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        TweetVectorizer(**option).fit(*corpus())


def test_it_works_in_a_pipeline_a_grid_search_and_a_pickle():
    texts, labels = corpus()
    pipeline = make_pipeline(clone(TweetVectorizer(ngrams=1)), LogisticRegression(C=10))
    search = GridSearchCV(pipeline, {"tweetvectorizer__negation": ["none", "near"]}, cv=3)
    search.fit(np.array(texts), labels)
    assert search.best_params_ == {"tweetvectorizer__negation": "near"}
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert restored.predict(iter(["not good", "so good"])).tolist() == ["negative", "positive"]
