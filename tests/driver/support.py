"""Runs the driver in a scratch folder. PCLUST is its path, and MPIEXEC the launcher's command."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

# Open MPI otherwise spends most of each short run probing for network hardware.
os.environ.setdefault("OMPI_MCA_pml", "ob1")


def three_blobs():
    """Returns 24 points and their classes. The values are exact in every float type."""
    classes = np.arange(24) % 3
    centres = np.array([[0, 0, 5], [20, 1, -9], [-3, 25, 14]])
    return centres[classes] + np.random.default_rng(1).integers(-16, 16, (24, 3)) / 8, classes


def squared_distances(points):
    return ((points[:, None] - points[None]) ** 2).sum(axis=2)


def off_diagonal(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)]


def delimited(rows, separator=",", ending="\n", spell=str):
    return "".join(separator.join(spell(cell) for cell in row) + ending for row in rows)


class DriverTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.out = self.folder / "out"
        self.points, self.classes = three_blobs()
        self.save("points.npy", self.points)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def save(self, name, array):
        np.save(self.folder / name, array)

    def launch(self, arguments, ranks=None):
        """Without `ranks`, no launcher is used."""
        launcher = [*shlex.split(os.environ["MPIEXEC"]), "-n", str(ranks)] if ranks else []
        command = [*launcher, Path(os.environ["PCLUST"]).resolve(), *shlex.split(arguments)]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=120, check=False
        )

    def succeed(self, arguments, ranks=None):
        """Runs with --out, and returns the summary."""
        process = self.launch(f"{arguments} --out out", ranks)
        self.assertEqual(process.returncode, 0, process.stderr)
        return json.loads((self.out / "summary.json").read_text())

    def refuse(self, arguments, message, status=1, ranks=None):
        """Checks the status, and that there is one message, which matches."""
        process = self.launch(arguments, ranks)
        self.assertEqual(process.returncode, status, process.stderr)
        messages = [line for line in process.stderr.splitlines() if line.startswith("pclust: ")]
        self.assertEqual(len(messages), 1, process.stderr)
        self.assertRegex(messages[0], message)
        self.assertNotIn("Sanitizer", process.stderr)

    def assert_clusters(self, arguments, similarities, ranks=None):
        """Checks that the driver saw these similarities: their mean depends on every value, and
        the net similarity also on the order of the rows."""
        summary = self.succeed(f"affinity {arguments} --preference mean", ranks)
        known = off_diagonal(similarities)
        preference = known[np.isfinite(known)].mean()
        np.testing.assert_allclose(summary["preference"], preference, rtol=1e-12)
        exemplars = np.load(self.out / "exemplars.npy")
        gains = similarities[np.arange(len(similarities)), exemplars[self.labels()]]
        gains[exemplars] = preference
        np.testing.assert_allclose(summary["net_similarity"], gains.sum(), rtol=1e-12)
        return summary

    def assert_reads(self, arguments, points, ranks=None):
        return self.assert_clusters(arguments, -squared_distances(points), ranks)

    def labels(self):
        return np.load(self.out / "labels.npy")
