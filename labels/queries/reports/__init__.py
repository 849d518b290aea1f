"""The figures that a lead or an operator reads."""
