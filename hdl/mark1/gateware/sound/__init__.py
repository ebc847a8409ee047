"""From a stream of sound to pictures of its words. `spec/hearing.py` defines what is computed."""

from .word_finder import WordFinder, sound_steps

__all__ = ["WordFinder", "sound_steps"]
