"""The base classes of the readers, each of which gives named columns in blocks."""
