"""Commands that work on files of posts, with no Kafka."""
