"""Run the stages again and again, killed each time one stage further on. Prints the exit codes."""

import importlib
import json
import os
import signal
import sys

from flows.stages import training
from storage import artifacts
from storage.workspace import Workspace
from tasks.engine.pipeline import Pipeline

workspace = Workspace.locate(sys.argv[1])
stages = list(Pipeline(workspace, workspace.settings()).stages(training))


def run_until_killed_in(victim):
    write_manifest = artifacts.write_json

    def die_before_committing(path, content):
        if path.parent.parent.name == victim:
            os.kill(os.getpid(), signal.SIGKILL)
        write_manifest(path, content)

    artifacts.write_json = die_before_committing
    with workspace.lock("run"):
        training(Pipeline(workspace, workspace.settings()))


# Imported once, so that each forked run starts at once.
for module in """torch._dynamo scipy.optimize sklearn.metrics tasks.trained_model
        yingping.model.training.vectors yingping.hmm.baum_welch yingping.render.page""".split():  # noqa: SIM905
    importlib.import_module(module)
importlib.import_module("yingping.parser.reader").Reader().cut(["好"])

codes = {}
for stage in stages:
    if not (child := os.fork()):
        run_until_killed_in(stage)
        os._exit(0)
    codes[stage] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
print(json.dumps(codes))
