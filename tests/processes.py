"""For tests that start real processes."""

import os
import sys
import time
from pathlib import Path

import httpx
import psutil

BIN = Path(sys.executable).parent
YINGPING = str(BIN / "yingping")


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return result


def marked_environment(mark, **more):
    """No Prefect settings, and a mark that all descendants inherit."""
    inherited = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    return inherited | {"YINGPING_TEST_MARK": str(mark)} | more


def marked_processes(mark):
    return [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("YINGPING_TEST_MARK") == str(mark)
    ]


class PrefectHistory:
    def __init__(self, url, password):
        self.client = httpx.Client(
            base_url=f"{url}/api", auth=tuple(password.split(":")), timeout=60, trust_env=False
        )

    def post(self, path, **body):
        def answered():
            # The server answers 503 while SQLite is busy, and Prefect's own client asks again too.
            answer = self.client.post(path, json=body)
            return answer.status_code != 503 and answer

        return eventually(answered).raise_for_status().json()

    def runs(self, workspace):
        runs = self.post("/flow_runs/filter", sort="EXPECTED_START_TIME_ASC")
        return [run for run in runs if run["parameters"].get("workspace") == str(workspace.root)]

    def ended(self, run):
        def final_state():
            state = self.client.get(f"/flow_runs/{run['id']}").json()["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CANCELLED", "CRASHED") and state

        return eventually(final_state)

    def last_run(self, workspace, tasks):
        """Its tasks' states by name, once that many are recorded, and its artifacts' keys."""
        of_run = {"flow_runs": {"id": {"any_": [self.runs(workspace)[-1]["id"]]}}}

        def states():
            found = self.post("/task_runs/filter", **of_run)
            ended = {run["name"]: run["state_name"] for run in found if run["end_time"]}
            return len(ended) >= tasks and ended

        return eventually(states), {
            each["key"] for each in self.post("/artifacts/filter", **of_run)
        }
