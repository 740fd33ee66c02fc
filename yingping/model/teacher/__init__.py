"""A fine-tuned BERT. It is too slow to ship, so it labels texts for the LSTM to learn from."""
