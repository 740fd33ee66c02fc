"""What changed in a film's reviews from one day to the next, and which changes deserve an alert."""
