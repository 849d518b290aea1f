"""The reader and the writer of each type of file."""
