"""The entry points for people and schedules: Prefect flows and the command line."""

import tasks  # noqa: F401  (turns Prefect's telemetry off before any flow can import it)
