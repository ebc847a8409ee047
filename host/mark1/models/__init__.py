"""A trained model: what it holds, its file, and its checkpoints."""
