"""What a table's columns mean: ids, labels, reviews, and the kinds of fields."""
