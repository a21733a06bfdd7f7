"""The recipe for the bundled models: a transformer teaches, and linear models learn."""
