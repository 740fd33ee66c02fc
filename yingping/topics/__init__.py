"""What a film's reviews talk about, and whom, found from their words."""
