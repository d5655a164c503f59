"""The benchmark command, on instances small enough to finish. PHAROS names the executable."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

PROJECT = Path(__file__).parents[2]


class Bench(unittest.TestCase):
    def test_every_table_has_its_answers(self):
        output = Path(self.enterContext(tempfile.TemporaryDirectory()))
        flags = [
            "--devices",
            "host",
            "--repeats",
            "1",
            "--seconds",
            "60",
            "--only",
            "kitchen|queens-12|inverse",
        ]
        command = [sys.executable, "-B", "-m", "bench", *flags, "--output", output]
        command += ["--pharos", Path(os.environ["PHAROS"]).resolve()]
        run = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)

        self.assertNotIn("failed", run.stdout)
        for row in (
            r"kitchen( \| [\d.]+[kM]? \| 27 proved in [\d.]+ m?s){2}",
            r"queens-12 \| 14200( \| [\d.]+ m?s){2}",
            r"Gecode \| [\d.]+ m?s",
            r"kitchen \| \d+ MiB",
            r"inverse \| 1960 \|.* [\d.]+x",
            r"`inverse` \| [\d.]+k( \| [\d.]+ m?s, \d+ MiB){2} \| \d+x \| [\d.]+x",
            r"gap at 60 s\*\* \|  \| 0.0% \| 0.0%",
            r"Gecode.* \| 1 \| 1 \| 1 \| 0.0% \| 0.0% \| [\d.]+ : [\d.]+",
        ):
            self.assertRegex(run.stdout, row)
        self.assertEqual(len(json.loads((output / "quality.json").read_text())["meanGaps"]), 2)
        self.assertTrue(ElementTree.parse(output / "quality.svg").getroot().tag.endswith("svg"))
