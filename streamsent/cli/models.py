"""Commands that train, score and explain a model."""
