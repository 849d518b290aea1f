import gc

# At Python's own setting, much of a start or an import goes on looking for cycles among new rows.
gc.set_threshold(50_000, 10, 10)
