"""From a training part to a design, its fitted encoder and its training settings."""
