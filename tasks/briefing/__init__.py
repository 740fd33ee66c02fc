"""The parts of a brief: the watched folder, its files, and the delivery of its alerts."""
