"""Pure decisions: the flows, the gate, the budget and confidence. No Django, no numeric library."""
