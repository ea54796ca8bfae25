"""The workflows, chosen by what developers do every day."""

from workflows.catalog.building import BUILDING
from workflows.catalog.git import GIT_WORK
from workflows.catalog.packages import PACKAGES
from workflows.catalog.running import RUNNING

WORKFLOWS = {workflow.name: workflow for workflow in GIT_WORK + PACKAGES + BUILDING + RUNNING}
