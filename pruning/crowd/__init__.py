"""`aggregate` and its parts. Arrays inside have the class first, as in `pruning.robust`."""
