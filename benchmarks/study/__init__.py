"""The field's published experiments, repeated with streamsent's pipeline. See docs/study.md."""
