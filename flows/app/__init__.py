"""The local app: the report, live, with all that an analyst would otherwise need a terminal for."""
