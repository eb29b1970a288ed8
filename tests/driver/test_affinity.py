"""The options of `pclust affinity` reach the library."""

import unittest

import numpy as np
from support import DriverTest, delimited, off_diagonal, squared_distances


class AffinityTest(DriverTest):
    def test_defaults_find_the_blobs(self):
        self.write("truth.txt", "kind\n" + "red one\ngreen one\nblue one\n" * 8)
        summary = self.succeed("affinity points.npy --truth truth.txt --threads 2", ranks=3)
        expected = {"clusters": 3, "converged": True, "purity": 1, "ranks": 3, "threads": 2}
        self.assertEqual({key: summary[key] for key in expected}, expected)
        median = np.median(off_diagonal(squared_distances(self.points)))
        self.assertEqual(summary["preference"], -median)
        self.assertGreater(summary["peak_memory_bytes"], 1e6)
        exemplars = np.load(self.out / "exemplars.npy")
        np.testing.assert_array_equal(self.labels()[exemplars], range(3))

    def test_truth_must_have_a_class_for_each_row(self):
        self.write("truth.txt", "a\n" + "a\nb\nc\n" * 8)
        self.refuse("affinity points.npy --truth truth.txt", "has 25 rows, and points.npy has 24")

    def test_preference_rules(self):
        summary = self.succeed("affinity points.npy --preference-quantile 0")
        self.assertEqual(summary["preference"], -squared_distances(self.points).max())
        self.assertEqual(self.succeed("affinity points.npy --clusters 2")["clusters"], 2)

    def test_iteration_settings(self):
        summary = self.succeed(
            "affinity points.npy --preference -50 --damping 0.6 --fixed-damping --max-iterations 7"
        )
        expected = {"preference": -50, "damping": 0.6, "iterations": 7, "converged": False}
        self.assertEqual({key: summary[key] for key in expected}, expected)
        self.assertIn("did not converge", " ".join(summary["notes"]))

    def test_preferences_from_a_column_and_weights_from_a_file(self):
        preferences = np.full(24, -np.inf)
        preferences[[4, 11, 21]] = -30
        weights = np.arange(24) % 4 + 1.0
        self.write("data.csv", "p,x,y,z\n" + delimited(np.column_stack([preferences, self.points])))
        self.save("weights.npy", weights)
        summary = self.succeed("affinity data.csv --preferences p --weights weights.npy", ranks=3)
        np.testing.assert_array_equal(np.load(self.out / "exemplars.npy"), [4, 11, 21])
        costs = weights * squared_distances(self.points)[:, [4, 11, 21]].min(axis=1)
        self.assertAlmostEqual(summary["net_similarity"], -90 - costs.sum())

    def test_metric_and_periodic_box(self):
        gaps = np.abs(self.points[:, None] - self.points[None])
        gaps[..., 0] = np.minimum(gaps[..., 0], 32 - gaps[..., 0])
        self.assert_clusters("points.npy --metric manhattan --periodic 32,0,0", -gaps.sum(axis=2))

    def test_standardize(self):
        self.assert_reads("points.npy --standardize", self.points / self.points.std(axis=0))

    def test_memory_budget(self):
        self.refuse("affinity points.npy --memory 1K", "bytes|budget", ranks=2)

    def test_long_runs_show_progress_and_obey_the_time_limit(self):
        endless = "--max-iterations 1000000000 --stable-iterations 1000000000"
        process = self.launch(f"affinity points.npy {endless} --time-limit 2.5", ranks=1)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.assertRegex(process.stderr, r"\d s \[.*\d+ of 1000000000")
        self.assertIn("stopped at its --time-limit", process.stdout)


if __name__ == "__main__":
    unittest.main()
