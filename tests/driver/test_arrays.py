""".npy files, and matrices in every format."""

import unittest

import numpy as np
from support import DriverTest, delimited, squared_distances


def market(kind, sizes, entries):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{sizes}\n" + delimited(entries, " ")


class NpyTest(DriverTest):
    def test_types_byte_orders_and_layouts(self):
        whole = np.round(self.points)
        arrays = [
            self.points.astype("<f4"),
            self.points.astype("<f2"),
            self.points.astype(np.longdouble),
            np.asfortranarray(self.points.astype(">f8")),
            whole.astype(">i2"),
            (whole + 200).astype("u1"),
            whole[:, 0].astype("<i8"),
        ]
        for array in arrays:
            with self.subTest(array.dtype.str):
                self.save("data.npy", array)
                self.assert_reads("data.npy", array.astype(float).reshape(24, -1), ranks=2)

    def test_arrays_longer_than_the_read_buffer(self):
        wide = np.random.default_rng(2).integers(-99, 99, (24, 500)).astype(">f4")
        self.save("wide.npy", wide)
        self.assert_reads("wide.npy", wide.astype(float), ranks=2)
        self.save("tall.npy", np.asfortranarray(np.tile(self.points, (400, 1))))
        self.succeed("affinity tall.npy --clusters 3", ranks=2)
        labels = self.labels().reshape(-1, 3)
        np.testing.assert_array_equal(labels, np.broadcast_to(labels[0], labels.shape))

    def test_a_column_of_classes(self):
        self.save("data.npy", np.column_stack([self.classes - 1, self.points]).astype("f4"))
        summary = self.assert_reads("data.npy --truth 1", self.points)
        self.assertEqual(summary["adjusted_rand"], 1)

    def test_unusable_files(self):
        (self.folder / "cut.npy").write_bytes((self.folder / "points.npy").read_bytes()[:-8])
        self.refuse("affinity cut.npy", "cut.npy is truncated", ranks=2)
        self.save("complex.npy", self.points.astype(complex))
        self.refuse("affinity complex.npy", "not real numbers")
        self.save("cube.npy", self.points.reshape(2, 12, 3))
        self.refuse("affinity cube.npy", "3 dimensions")


class MatrixTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.distances = squared_distances(self.points)
        self.skewed = -self.distances - np.arange(24) / 4

    def test_named_rows_and_columns(self):
        names = [f"site {number}" for number in range(24)]
        rows = [[name, *row] for name, row in zip(names, self.skewed, strict=True)]
        self.write("named.csv", delimited([["site", *names], *rows]))
        self.assert_clusters("named.csv --similarities", self.skewed, ranks=3)
        self.write("mixed.csv", delimited([["", *names], *reversed(rows)]))
        self.refuse("affinity mixed.csv --similarities", "'site 23' is row 1 but column 24")

    def test_market_arrays(self):
        self.write("a.mtx", market("array real general", "24 24", self.skewed.T.reshape(-1, 1)))
        self.assert_clusters("a.mtx --similarities", self.skewed, ranks=3)
        triangle = self.distances[np.triu_indices(24)].reshape(-1, 1)
        self.write("b.mtx", market("array real symmetric", "24 24", triangle))
        self.assert_clusters("b.mtx --distances", -self.distances, ranks=5)

    def test_market_coordinates_are_sparse(self):
        near = self.distances < 700
        for symmetry, kept, matrix in [
            ("general", near, self.skewed),
            ("symmetric", np.tril(near), -self.distances),
        ]:
            with self.subTest(symmetry):
                entries = [(i + 1, j + 1, matrix[i, j]) for j, i in np.argwhere(kept.T)]
                sizes = f"24 24 {len(entries)}"
                self.write("a.mtx", market(f"coordinate real {symmetry}", sizes, entries))
                self.assert_clusters("a.mtx --similarities", np.where(near, matrix, -np.inf), 3)

    def test_unusable_matrices(self):
        self.refuse("affinity points.npy --distances", "must be square")
        self.write("a.mtx", market("coordinate real general", "2 2 2", [(1, 2, 5)]))
        self.refuse("affinity a.mtx --distances", "truncated")
        self.write("a.mtx", market("coordinate real general", "2 2 1", [(1, 3, 5)]))
        self.refuse("affinity a.mtx --distances", "line 4: '3' is not a whole number from 1 to 2")


if __name__ == "__main__":
    unittest.main()
