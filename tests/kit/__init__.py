"""What the tests, the fault harness and the benchmarks share: real replicas and a second client."""
