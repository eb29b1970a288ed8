"""pclust friends, and the single linkage that it is a cut of, against SciPy."""

import unittest

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from support import DriverTest


def scipy_labels(points, length, least_size, box=None):
    pairs = cKDTree(points, boxsize=box).query_pairs(length, output_type="ndarray")
    graph = coo_matrix((np.ones(len(pairs)), pairs.T), shape=(len(points), len(points)))
    labels = connected_components(graph, directed=False)[1]
    kept = np.bincount(labels) >= least_size
    return np.where(kept, np.cumsum(kept) - 1, -1)[labels]


class Friends(DriverTest):
    def load(self, *names):
        return [np.load(self.out / f"{name}.npy") for name in names]

    def test_groups_in_a_periodic_box(self):
        points = np.random.default_rng(1).random((20000, 3))
        self.save("box.npy", points)
        labels = scipy_labels(points, 0.027, 10, box=1)
        summary = self.succeed(
            "friends box.npy --linking-length 0.027 --least-size 10 --periodic 1", ranks=3
        )
        np.testing.assert_array_equal(self.labels(), labels)
        sizes, centers = self.load("sizes", "centers")
        np.testing.assert_array_equal(sizes, np.bincount(labels[labels >= 0]))
        self.assertEqual((summary["members"], summary["largest_group"]), (sum(sizes), max(sizes)))
        for group, center in enumerate(centers):
            offsets = points[labels == group] - center
            np.testing.assert_allclose((offsets - offsets.round()).mean(axis=0), 0, atol=1e-12)

    def test_weights_and_centers_are_in_the_units_of_the_file(self):
        masses = np.arange(1.0, 25)
        self.save("masses.npy", masses)
        self.succeed("friends points.npy --linking-length 0.7 --weights masses.npy --standardize")
        np.testing.assert_array_equal(self.labels(), self.classes)
        weights, centers = self.load("weights", "centers")
        for group, center in enumerate(centers):
            members = self.classes == group
            self.assertEqual(weights[group], masses[members].sum())
            np.testing.assert_allclose(center, np.average(self.points[members], 0, masses[members]))

    def test_no_group_or_no_length(self):
        summary = self.succeed("friends points.npy --linking-length 0 --least-size 2")
        self.assertEqual((summary["clusters"], set(self.labels())), (0, {-1}))
        self.refuse("friends points.npy", "linking-length", status=2)

    def test_single_linkage(self):
        random = np.random.default_rng(2)
        for dims, ranks in [(2, None), (6, 3), (60, 2)]:
            blobs = random.standard_normal((40, dims))[random.integers(40, size=4000)]
            points = blobs + random.normal(0, 0.1, blobs.shape)
            self.save("blobs.npy", points)
            self.succeed("hierarchy blobs.npy --linkage single", ranks)
            np.testing.assert_allclose(*self.load("linkage"), linkage(points), rtol=1e-12)


if __name__ == "__main__":
    unittest.main()
