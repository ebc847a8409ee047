"""What a command gives its user besides a result: files, written safely, and its progress."""
