"""Where the bundled opinion files are. Importing this loads nothing."""

from pathlib import Path

BUNDLED_OPINIONS = Path(__file__).parents[1] / "bundled" / "opinions"
