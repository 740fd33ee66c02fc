"""Files going in and out: one reader for reviews as people save them, and one writer."""

from storage.files.reader import ReviewBatch, ReviewFile, open_reviews
from storage.files.writers import check_writable, write_tables

__all__ = ["ReviewBatch", "ReviewFile", "check_writable", "open_reviews", "write_tables"]
