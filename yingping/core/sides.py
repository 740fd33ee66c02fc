"""The side that a clause or a mention takes. A network's outputs come in this order."""

SIDES = ("blame", "middling", "praise", "none")
BLAME, MIDDLING, PRAISE, NO_SIDE = range(len(SIDES))
