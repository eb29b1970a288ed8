"""pclust kmeans, against scikit-learn."""

import unittest

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score, silhouette_score
from support import DriverTest


class KMeansTest(DriverTest):
    def save_blobs(self, count, dims, blobs, spread):
        random = np.random.default_rng(dims)
        points = random.normal(size=(blobs, dims))[np.arange(count) % blobs]
        points += random.normal(0, spread, points.shape)
        self.save("blobs.npy", points)
        return points

    def assert_as_scikit_learn(self, points, start, limit, tolerance, ending):
        self.save("start.npy", start)
        summary = self.succeed(
            f"kmeans blobs.npy --init start.npy --max-iterations {limit} --tolerance {tolerance}",
            ranks=2,
        )
        model = KMeans(len(start), init=start, n_init=1, max_iter=limit, tol=tolerance).fit(points)
        np.testing.assert_array_equal(self.labels(), model.labels_)
        centers = np.load(self.out / "centers.npy")
        np.testing.assert_allclose(centers, model.cluster_centers_, atol=1e-12)
        np.testing.assert_allclose(summary["inertia"], model.inertia_)
        self.assertEqual((summary["iterations"], summary["ended_by"]), (model.n_iter_, ending))

    def test_same_answer_under_each_stopping_rule(self):
        points = self.save_blobs(4000, 3, 10, 1)
        self.assert_as_scikit_learn(points, points[:25], 300, 0, "stable")
        self.assert_as_scikit_learn(points, points[:25], 300, 1e-2, "tolerance")
        summary = self.succeed("kmeans blobs.npy --init start.npy --reassigned 0.05")
        self.assertEqual(summary["ended_by"], "reassigned")

    def test_same_answer_with_an_empty_cluster(self):
        points = self.save_blobs(3000, 50, 10, 1)
        start = np.vstack([points[:99], np.full(50, 100)])
        self.assert_as_scikit_learn(points, start, 5, 0, "max-iterations")

    def test_good_starts_find_every_blob(self):
        self.save_blobs(3000, 16, 30, 0.02)
        for start in ["parallel", "kmeans++ --restarts 2"]:
            self.succeed(f"kmeans blobs.npy --clusters 30 --init {start}")
            self.assertEqual(np.bincount(self.labels()).tolist(), [100] * 30)

    def test_scores(self):
        points = self.save_blobs(500, 5, 4, 0.7)
        summary = self.succeed("kmeans blobs.npy --clusters 6 --silhouette --davies-bouldin", 2)
        labels = self.labels()
        np.testing.assert_allclose(summary["silhouette"], silhouette_score(points, labels))
        np.testing.assert_allclose(summary["davies_bouldin"], davies_bouldin_score(points, labels))

    def test_refusals(self):
        self.refuse("kmeans points.npy", "needs --clusters", status=2)
        self.refuse("kmeans points.npy --clusters 2 --init randon", "takes a file", status=2)
        self.refuse("kmeans points.npy --clusters 2 --init points.npy", "holds 24 centres")


if __name__ == "__main__":
    unittest.main()
