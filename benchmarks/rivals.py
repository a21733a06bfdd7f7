"""The rivals, each in the quickest set-up that we found. They only label: at least once, with no
cleaning, topics, windows or metrics.

Run as a program: python -m benchmarks.rivals NAME MODELS_FOLDER ARGUMENTS...
"""

import gc
import pickle
import sys
import time
from pathlib import Path

import orjson

SERVICES = {
    "quix-fasttext": "Quix Streams + fastText",
    "quix-vader": "Quix Streams + VADER",
    "aiokafka-sklearn": "aiokafka + scikit-learn",
}


def train_models(rows: list[dict], folder: Path) -> None:
    import fasttext
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    lines = (f"__label__{row['label']} {one_line(row['text'])}" for row in rows)
    (folder / "train.txt").write_text("".join(lines))
    options = {"wordNgrams": 2, "dim": 10, "bucket": 200_000, "thread": 1, "verbose": 0}
    fasttext.train_supervised(str(folder / "train.txt"), **options).save_model(
        str(folder / "fasttext.bin")
    )
    tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=2)
    pipeline = make_pipeline(tfidf, LogisticRegression(max_iter=200))
    pipeline.fit([row["text"] for row in rows], [row["label"] for row in rows])
    (folder / "sklearn.pickle").write_bytes(pickle.dumps(pipeline))


def one_line(text: str) -> str:
    return text.lower().replace("\n", " ") + "\n"


def load_fasttext(folder: Path):
    """The compiled model itself: its Python wrapper only adds time."""
    import fasttext

    fasttext.FastText.eprint = lambda *_: None
    return fasttext.load_model(str(folder / "fasttext.bin")).f


def load_vader():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer().polarity_scores


def load_sklearn(folder: Path):
    return pickle.loads((folder / "sklearn.pickle").read_bytes())


def id_and_text(message: dict) -> tuple[str, str]:
    if data := message.get("data"):
        return data["id"], data["text"]
    tweet = message.get("retweeted_status", message)
    whole = tweet.get("extended_tweet", tweet)
    return message["id_str"], whole.get("full_text") or whole["text"]


def run_quix(classify, address: str, source: str, sink: str) -> None:
    from quixstreams import Application

    def label(message: dict) -> dict:
        id, text = id_and_text(message)
        score, name = classify(text)
        return {"id": id, "text": text, "label": name, "score": score}

    app = Application(
        address,
        consumer_group=sink,
        auto_offset_reset="earliest",
        loglevel="ERROR",
        consumer_extra_config={"fetch.queue.backoff.ms": 10},
        producer_extra_config={"linger.ms": 100},
    )
    app.dataframe(app.topic(source)).apply(label).to_topic(app.topic(sink))
    app.run()


async def run_aiokafka(pipeline, address: str, source: str, sink: str) -> None:
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

    from streamsent.service.writer import send_batches

    options = {"bootstrap_servers": address}
    async with (
        AIOKafkaConsumer(
            source, group_id=sink, auto_offset_reset="earliest", **options
        ) as consumer,
        AIOKafkaProducer(max_batch_size=900_000, **options) as producer,
    ):
        while True:
            for place, records in (await consumer.getmany(timeout_ms=100)).items():
                ids, texts = zip(
                    *(id_and_text(orjson.loads(r.value)) for r in records), strict=True
                )
                odds = pipeline.predict_proba(texts)
                labels, scores = pipeline.classes_[odds.argmax(1)].tolist(), odds.max(1).tolist()
                posts = [
                    (
                        None,
                        orjson.dumps({"id": id, "text": text, "label": label, "score": score}),
                        [],
                    )
                    for id, text, label, score in zip(ids, texts, labels, scores, strict=True)
                ]
                await send_batches(producer, sink, place.partition, posts, time.time())


def label_with_pandas(pipeline, file: str) -> None:
    import pandas

    if file.endswith(".csv"):
        chunks = pandas.read_csv(file, chunksize=50_000, dtype=str, keep_default_na=False)
    else:
        chunks = pandas.read_json(
            file, chunksize=50_000, lines=True, dtype=False, convert_dates=False
        )
    for chunk in chunks:
        odds = pipeline.predict_proba(chunk["text"])
        chunk["label"], chunk["score"] = pipeline.classes_[odds.argmax(1)], odds.max(1)
        chunk.to_json(sys.stdout, orient="records", lines=True)


def main(name: str, models: str, *arguments: str) -> None:
    gc.set_threshold(50_000)
    folder = Path(models)
    if name == "quix-fasttext":
        predict = load_fasttext(folder).predict
        run_quix(lambda text: predict(one_line(text), 1, 0.0, "strict")[0], *arguments)
    elif name == "quix-vader":
        vader = load_vader()

        def classify(text: str) -> tuple[float, str]:
            score = vader(text)["compound"]
            return score, "positive" if score > 0.05 else "negative" if score < -0.05 else "neutral"

        run_quix(classify, *arguments)
    elif name == "aiokafka-sklearn":
        import uvloop

        uvloop.run(run_aiokafka(load_sklearn(folder), *arguments))
    else:
        label_with_pandas(load_sklearn(folder), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
