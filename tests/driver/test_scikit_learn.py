"""With the damping fixed, `pclust affinity` repeats scikit-learn's run, to the iteration."""

import unittest

import numpy as np
from sklearn.cluster import AffinityPropagation
from support import DriverTest, off_diagonal, squared_distances

STABLE_ITERATIONS = 15
MAX_ITERATIONS = 1000


def blobs(count, dims):
    generator = np.random.default_rng(dims)
    centres = generator.normal(size=(6, dims))
    return centres[np.arange(count) % 6] + 0.4 * generator.normal(size=(count, dims))


def fit(similarities, damping, preference, seed):
    return AffinityPropagation(
        affinity="precomputed",
        damping=damping,
        preference=preference,
        convergence_iter=STABLE_ITERATIONS,
        max_iter=MAX_ITERATIONS,
        random_state=seed,
    ).fit(similarities)


class ScikitLearnTest(DriverTest):
    def assert_same_run(self, points, damping, quantile, ranks):
        similarities = -squared_distances(points)
        preference = float(np.quantile(off_diagonal(similarities), quantile))
        peer, again = (fit(similarities, damping, preference, seed) for seed in (0, 1))
        # scikit-learn breaks ties by noise, so only a run without them can be a reference.
        np.testing.assert_array_equal(peer.cluster_centers_indices_, again.cluster_centers_indices_)
        self.assertEqual(peer.n_iter_, again.n_iter_)
        self.assertLess(peer.n_iter_, MAX_ITERATIONS)
        self.assertGreater(np.bincount(peer.labels_).min(), 2)

        self.save("points.npy", points)
        summary = self.succeed(
            f"affinity points.npy --preference={preference!r} --damping {damping} --fixed-damping"
            f" --stable-iterations {STABLE_ITERATIONS} --max-iterations {MAX_ITERATIONS}",
            ranks,
        )
        exemplars = np.load(self.out / "exemplars.npy")
        np.testing.assert_array_equal(exemplars, peer.cluster_centers_indices_)
        np.testing.assert_array_equal(self.labels(), peer.labels_)
        self.assertEqual(summary["iterations"], peer.n_iter_)
        self.assertTrue(summary["converged"])

    def assert_same_runs(self, points):
        for damping, quantile, ranks in [(0.5, 0.5, 1), (0.7, 0.1, 2), (0.8, 0, 1), (0.9, 0.5, 1)]:
            with self.subTest(damping=damping, quantile=quantile):
                self.assert_same_run(points, damping, quantile, ranks)

    def test_low_dimension(self):
        self.assert_same_runs(blobs(300, 2))

    def test_high_dimension(self):
        self.assert_same_runs(blobs(240, 64))


if __name__ == "__main__":
    unittest.main()
