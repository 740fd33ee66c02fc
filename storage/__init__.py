"""Keeps a workspace's reviews, artifacts and models on disk, and imports and exports files."""
