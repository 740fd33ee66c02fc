"""Raw text to words: normalising, collapsing repeats, cutting and stop words."""
