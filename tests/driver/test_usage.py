"""Help, and mistakes on the command line."""

import shlex
import unittest

from support import DriverTest, delimited


class UsageTest(DriverTest):
    def test_the_examples_in_the_help_run(self):
        rows = [[*row, "abc"[label]] for row, label in zip(self.points, self.classes, strict=True)]
        self.write("flowers.csv", "x,y,z,species\n" + delimited(rows))
        overview = self.launch("--help", ranks=2).stdout
        for command in ["affinity", "generate"]:
            with self.subTest(command):
                self.assertEqual(overview.count(f"  {command} "), 1)
                lines = self.launch(f"{command} --help").stdout.splitlines()
                example = shlex.split(lines[lines.index("Example:") + 1])
                process = self.launch(shlex.join(example[example.index("pclust") + 1 :]))
                self.assertEqual(process.returncode, 0, process.stderr)
                self.assertIn("solve seconds", process.stdout)

    def test_mistakes(self):
        mistakes = {
            "afinity points.npy": "did you mean affinity",
            "affinity": "needs DATA",
            "affinity points.npy --dampign 0.7": "did you mean --damping",
            "affinity points.npy --damping": "--damping needs a value",
            "affinity points.npy --damping 2": "damping",
            "affinity points.npy --metric manhatan": "did you mean manhattan",
            "affinity points.npy --clusters 2.5": "whole number",
            "affinity points.npy --clusters 2 --preference mean": "cannot be used together",
            "generate checkerboard --points 9 --out out": "needs --classes",
        }
        for arguments, message in mistakes.items():
            with self.subTest(arguments):
                self.refuse(arguments, message, status=2)

    def test_a_mistake_is_reported_once_by_many_ranks(self):
        self.refuse("affinity points.npy --preference meen", "did you mean mean", 2, ranks=3)


if __name__ == "__main__":
    unittest.main()
