"""Run the stages again and again, killed each time one stage further on. Prints the exit codes."""

import importlib
import json
import os
import signal
import sys

from flows.stages import training_stages
from storage import artifacts
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline

workspace = Workspace.locate(sys.argv[1])
stages = training_stages(workspace.settings())


def run_until_killed_in(victim):
    write_manifest = artifacts.write_json

    def die_before_committing(path, content):
        if path.parent.parent.name == victim:
            os.kill(os.getpid(), signal.SIGKILL)
        write_manifest(path, content)

    artifacts.write_json = die_before_committing
    with workspace.lock("run"):
        pipeline = Pipeline(workspace, workspace.settings())
        for stage in stages:
            pipeline.look_up(stage) or pipeline.build(stage)


# Imported once, so that each forked run starts at once.
for module in ["torch._dynamo", "scipy.optimize", *(f"tasks.{stage.name}" for stage in stages)]:
    importlib.import_module(module)
importlib.import_module("yingping.reader").Reader().cut(["好"])

codes = {}
for stage in stages:
    if not (child := os.fork()):
        run_until_killed_in(stage.name)
        os._exit(0)
    codes[stage.name] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
print(json.dumps(codes))
