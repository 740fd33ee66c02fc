"""The stages of the comparison flow."""
