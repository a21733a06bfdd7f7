"""A local Apache Kafka, and a sample feed to try streamsent on."""
