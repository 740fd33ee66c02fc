"""Classifiers of reviews: recurrent networks, character n-grams and an SVM."""
