"""Requests to one worker, through tests/media/load_files.c."""

import os
import subprocess

from e2e.harness import BUILD, PATIENCE, Case

LOAD_FILES = BUILD / "tests/media/load_files"
WORKER = BUILD / "src/media/worker/swelter-worker"


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">{content}</svg>'


def linking(name):
    return svg(f'<image href="{name}" width="64" height="64" preserveAspectRatio="none"/>')


class LoadingCase(Case):
    def loader(self, command=(LOAD_FILES,), env=None):
        """A function from a request's words to its answer, with the process as its `process`."""
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={**os.environ, **(env or {})})

        def stop():
            process.communicate(timeout=PATIENCE)
            self.assertEqual(process.returncode, 0)

        def ask(*words):
            print(*words, sep="\t", file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        self.addCleanup(stop)
        ask.process = process
        return ask
