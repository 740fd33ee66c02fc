"""What the service refuses at once. docs/http.md states these."""

from yingping.texts import MAX_TEXT_CHARACTERS

# Room for the most characters even if each is written as two \u escapes.
BODY_BYTES = 3 << 20
TEXTS = 1000
CHARACTERS = MAX_TEXT_CHARACTERS
# An explanation reads its text again for each word.
EXPLAINED_TEXTS = 20
EXPLAINED_CHARACTERS = 5000

WAITING_REQUESTS = 256
WAITING_CHARACTERS = 1_000_000
SLOW_WAITING_REQUESTS = 16
CONNECTIONS = 1024
