"""The HTML report: films' summaries and a training run's figures in, one page of text out."""

from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"
