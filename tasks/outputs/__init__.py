"""Readers of what the stages store."""
