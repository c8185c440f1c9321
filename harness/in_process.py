"""The commands, run in this process with models that it already has."""

from contextlib import ExitStack
from subprocess import CompletedProcess
from unittest.mock import patch

from click.testing import CliRunner

from harness.commands import Cli
from knownface_tools.cli.main import knownface


class InProcess(Cli):
    """For long runs that can share `remembering` models. An error is raised, and not printed."""

    def __init__(self, home, models):
        super().__init__(home)
        self._models = models

    def run(self, *arguments):
        with ExitStack() as stack:
            for loader in (
                "enroll.open_models",
                "identify.open_models",
                "evaluate.open_models",
                "evaluate.remembering",
            ):
                stack.enter_context(patch(f"knownface_tools.cli.{loader}", return_value=self._models))
            words = [str(argument) for argument in arguments]
            result = CliRunner().invoke(knownface, words, env=self.environment(), catch_exceptions=False)
        return CompletedProcess(words, result.exit_code, result.stdout, result.stderr)
