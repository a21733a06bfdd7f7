"""The asyncio shell round the core: Kafka, the partition lifecycle, metrics and probes."""
