"""Other labeling tools' exports, each read as a table of items and a table of reviews."""
