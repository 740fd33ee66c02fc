"""Semantic dependency parsing: the bundled parser, its teacher, and LTP."""
