"""Hidden Markov models over word pairs, and the MHMM features that they give."""
