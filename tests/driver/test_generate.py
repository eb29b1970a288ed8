"""`pclust generate checkerboard`."""

import unittest

import numpy as np
from support import DriverTest


class GenerateTest(DriverTest):
    def generate(self, arguments, ranks=None):
        self.succeed(f"generate checkerboard {arguments}", ranks)
        return np.load(self.out / "points.npy"), np.load(self.out / "classes.npy")

    def test_classes_are_normal_about_the_checkerboard(self):
        points, classes = self.generate("--points 13005 --classes 13")
        self.assertEqual(set(np.bincount(classes)), {1000, 1001})
        centroids = np.round([points[classes == label].mean(axis=0) for label in range(13)])
        board = {(i, j) for i in range(-2, 3) for j in range(-2, 3) if (i + j) % 2 == 0}
        self.assertEqual(set(map(tuple, centroids)), board)
        offsets = points - centroids[classes]
        np.testing.assert_allclose(np.cov(offsets.T), 0.04 * np.eye(2), atol=0.002)
        self.assertAlmostEqual(np.mean(np.abs(offsets) < 0.2), 0.6827, delta=0.01)

    def test_other_counts_take_the_innermost_sites(self):
        points, _ = self.generate("--points 9 --classes 9 --deviation 0")
        self.assertEqual(sorted((points**2).sum(axis=1)), [0, 2, 2, 2, 2, 4, 4, 4, 4])

    def test_bits_depend_on_the_seed_alone(self):
        points, _ = self.generate("--points 50 --classes 5 --seed 3")
        self.succeed("generate checkerboard --points 50 --classes 5 --seed 3 --format csv", ranks=3)
        np.testing.assert_array_equal(np.loadtxt(self.out / "points.csv", delimiter=","), points)
        other, _ = self.generate("--points 50 --classes 5 --seed 4", ranks=3)
        self.assertFalse(np.any(other == points))


if __name__ == "__main__":
    unittest.main()
