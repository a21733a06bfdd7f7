"""The fault harness: real replicas under load and under faults, then a recount."""
