"""A workspace on disk: reviews, artifacts, models, and files going in and out."""
