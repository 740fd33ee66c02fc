"""The side that a clause or a mention takes, and a review's grade. Both use the same numbers."""

# A network's outputs come in this order.
SIDES = ("blame", "middling", "praise", "none")
BLAME, MIDDLING, PRAISE, NO_SIDE = range(len(SIDES))

GRADES = ("bad", "middling", "good", "unknown")
BAD, GOOD, UNKNOWN = BLAME, PRAISE, NO_SIDE
# The grades that have a share, in the order in which Douban lists them.
SHARED_GRADES = {"good": GOOD, "middling": MIDDLING, "bad": BAD}

# What a clause may judge, in the order of a network's outputs.
ASPECTS = (
    "story", "acting", "directing", "characters", "visuals", "music", "pacing", "dialogue",
    "ending", "humour", "action", "emotion", "adaptation", "message",
)  # fmt: skip
