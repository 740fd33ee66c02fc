"""The local app, a live report in which an analyst can work without a terminal."""
