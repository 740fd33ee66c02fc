"""Reads the columns and cells of a table of reviews, from a file or from memory."""
