"""`yingping http`: verdicts, opinions and summaries for other programs."""
