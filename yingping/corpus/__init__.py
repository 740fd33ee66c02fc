"""What training starts from: cleaned reviews, their labels, and the split."""
