"""The sentiment model: its network, its verdicts, and how it is saved and trained."""
