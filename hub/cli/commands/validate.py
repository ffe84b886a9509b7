"""Check that assets and notes are well formed, and that no learning's line was edited by hand. Changes nothing.

It exits 1 on an error.

Example:
  chain validate
"""

from argparse import ArgumentParser, Namespace

from hub.cli.diagnoses import report_diagnoses
from hub.doctor.report import validate
from hub.home.paths import Home
from hub.home.projects import locate


def configure(parser: ArgumentParser) -> None:
    pass


def run(home: Home, args: Namespace) -> int:
    return report_diagnoses(validate(home, locate(home)), args, "✓ All assets and notes are well formed.")
