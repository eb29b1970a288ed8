"""pclust neighbors against SciPy, on data without ties."""

import unittest

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from support import DriverTest


class Neighbors(DriverTest):
    def load(self, *names):
        return [np.load(self.out / f"{name}.npy") for name in names]

    def test_all_points_in_a_periodic_box(self):
        points = np.random.default_rng(1).random((3000, 3))
        self.save("box.npy", points)
        distances, indices = cKDTree(points, boxsize=1).query(points, 9)
        for method, ranks in [("auto", None), ("ring", 2), ("grid", 3), ("tree", 3)]:
            summary = self.succeed(
                f"neighbors box.npy --k 8 --periodic 1,1,1 --method {method}", ranks
            )
            self.assertIn(method, ["auto", summary["method"]])
            ours, our_distances = self.load("indices", "distances")
            np.testing.assert_array_equal(ours, indices[:, 1:])
            np.testing.assert_allclose(our_distances, distances[:, 1:], rtol=1e-12)

    def test_queries_under_every_metric(self):
        points = np.random.default_rng(2).standard_normal((1100, 50)).astype(np.float32)
        self.save("references.npy", points[:1000])
        self.save("queries.npy", points[1000:])
        in_scipy = {"squared-euclidean": "sqeuclidean", "manhattan": "cityblock"}
        for metric in ["euclidean", "chebyshev", "cosine", *in_scipy]:
            self.succeed(f"neighbors references.npy --queries queries.npy --k 5 --metric {metric}")
            table = cdist(points[1000:], points[:1000], in_scipy.get(metric, metric))
            indices, distances = self.load("indices", "distances")
            np.testing.assert_array_equal(indices, np.argsort(table)[:, :5])
            np.testing.assert_allclose(distances, np.sort(table)[:, :5], rtol=1e-12)

    def test_radii_give_flat_lists_or_counts(self):
        random = np.random.default_rng(3)
        points, queries, radii = (
            random.random((800, 2)),
            random.random((70, 2)),
            random.random(70) / 9,
        )
        for name, values in {"references": points, "queries": queries, "radii": radii}.items():
            self.save(f"{name}.npy", values)
        lists = cKDTree(points).query_ball_point(queries, radii, return_sorted=True)
        command = "neighbors references.npy --queries queries.npy --radii radii.npy"

        self.succeed(command, ranks=3)
        indices, offsets = self.load("indices", "offsets")
        self.assertEqual(len(offsets), len(queries) + 1)
        self.assertEqual([sorted(row) for row in np.split(indices, offsets[1:-1])], list(lists))

        self.succeed(f"{command} --count", ranks=2)
        self.assertEqual(list(*self.load("counts")), [len(row) for row in lists])

    def test_affinity_on_the_neighbor_graph(self):
        self.save("classes.npy", self.classes)
        summary = self.succeed(
            "affinity points.npy --neighbors 7 --preference -100 --truth classes.npy", ranks=2
        )
        self.assertEqual((summary["clusters"], summary["purity"]), (3, 1))

    def test_a_missing_or_impossible_k(self):
        self.refuse("neighbors points.npy", "needs --k", status=2)
        self.refuse("neighbors points.npy --k 24", "k is 24, but .* only 23", status=2)


if __name__ == "__main__":
    unittest.main()
