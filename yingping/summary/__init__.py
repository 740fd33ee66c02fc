"""What a film's reviews come to: shares, themes, people, aspects and repeated texts."""
