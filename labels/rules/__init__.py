"""Pure decisions: the flows, the gate and confidence. No Django, no numeric library."""
