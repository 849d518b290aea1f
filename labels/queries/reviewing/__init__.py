"""Who may take which item, and what decides its next step."""
