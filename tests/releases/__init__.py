"""What each release stored, kept so that every later version can be tested on it."""
