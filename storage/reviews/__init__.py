"""The review store."""

from storage.reviews.store import ReviewStore

__all__ = ["ReviewStore"]
