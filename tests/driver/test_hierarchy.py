"""`pclust hierarchy` against SciPy, and its files."""

import re
import unittest

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from support import DriverTest, delimited

LINKAGES = ["single", "complete", "average", "weighted", "ward", "centroid", "median"]


def parse_newick(text):
    """Returns each leaf's name with its distance from the root, from left to right."""
    groups = [[]]
    for token in re.findall(r"'(?:[^']|'')*'|:[^,();]+|[(),;]|\d+", text):
        if token == "(":
            groups.append([])
        elif token == ")":
            subtree = [leaf for child in groups.pop() for leaf in child]
            groups[-1].append(subtree)
        elif token.startswith(":"):
            groups[-1][-1] = [(name, depth + float(token[1:])) for name, depth in groups[-1][-1]]
        elif token not in ",;":
            name = token[1:-1].replace("''", "'") if token.startswith("'") else token
            groups[-1].append([(name, 0.0)])
    return groups[0][0]


class HierarchyTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.cloud = np.random.default_rng(2).normal(size=(1500, 3))
        self.save("cloud.npy", self.cloud)

    def assert_table(self, expected, extent):
        table = np.load(self.out / "linkage.npy")
        hierarchy.is_valid_linkage(table, throw=True)
        np.testing.assert_array_equal(table[:, [0, 1, 3]], expected[:, [0, 1, 3]])
        np.testing.assert_allclose(table[:, 2], expected[:, 2], rtol=0, atol=1e-12 * extent)
        return table

    def assert_partition(self, expected):
        pairs = set(zip(self.labels(), expected, strict=True))
        self.assertEqual(len(pairs), len(set(expected)))
        self.assertEqual(len(pairs), len(set(self.labels())))

    def test_every_linkage_equals_scipy(self):
        for place, linkage in enumerate(LINKAGES):
            with self.subTest(linkage):
                command = f"hierarchy cloud.npy --linkage {linkage} --height 0.4"
                self.succeed(command, ranks=3 if place % 3 == 0 else None)
                table = self.assert_table(
                    hierarchy.linkage(self.cloud, linkage), np.ptp(self.cloud)
                )
                self.assert_partition(hierarchy.fcluster(table, 0.4, "distance"))
                drawn = hierarchy.dendrogram(table, no_plot=True)["leaves"]
                np.testing.assert_array_equal(np.load(self.out / "order.npy"), drawn)

    def test_many_dimensions_equal_scipy(self):
        wide = np.random.default_rng(3).normal(size=(1600, 40))
        self.save("wide.npy", wide)
        for linkage in ["average", "ward", "median"]:
            with self.subTest(linkage):
                self.succeed(f"hierarchy wide.npy --linkage {linkage}")
                self.assert_table(hierarchy.linkage(wide, linkage), np.ptp(wide))

    def test_matrices_and_metrics(self):
        distances = pdist(self.cloud[:200], "cosine")
        expected = hierarchy.linkage(distances, "average")
        self.save("few.npy", self.cloud[:200])
        self.save("distances.npy", squareform(distances))
        self.save("similarities.npy", 1 - squareform(distances))
        for data in [
            "few.npy --metric cosine",
            "distances.npy --distances",
            "similarities.npy --similarities --top-similarity 1",
        ]:
            with self.subTest(data):
                self.succeed(f"hierarchy {data} --linkage average")
                self.assert_table(expected, 2)

    def test_weights_are_multiplicities(self):
        weights = 1 + np.arange(100) % 3
        self.save("few.npy", self.cloud[:100])
        self.save("weights.npy", weights)
        self.succeed("hierarchy few.npy --linkage ward --weights weights.npy")
        repeated = hierarchy.linkage(np.repeat(self.cloud[:100], weights, axis=0), "ward")
        np.testing.assert_allclose(np.load(self.out / "linkage.npy")[:, 2], repeated[-99:, 2])

    def test_cut_by_count_finds_the_blobs(self):
        self.save("classes.npy", self.classes)
        summary = self.succeed(
            "hierarchy points.npy --linkage ward --clusters 3 --truth classes.npy"
        )
        self.assertEqual((summary["clusters"], summary["purity"], summary["leaves"]), (3, 1, 24))
        np.testing.assert_array_equal(self.labels(), self.classes)

    def test_newick_quotes_names(self):
        names = ["plain", "two words", "it's", "a:b(c);", "under_score", "[note]"]
        rows = [[name, *point] for name, point in zip(names, self.cloud[:6], strict=True)]
        self.write("named.csv", delimited([["name", "x", "y", "z"], *rows]))
        self.succeed("hierarchy named.csv --names name --linkage average --newick", ranks=2)
        leaves = parse_newick((self.out / "tree.nwk").read_text())
        table = hierarchy.linkage(self.cloud[:6], "average")
        self.assertEqual(
            [name for name, _ in leaves], [names[leaf] for leaf in hierarchy.leaves_list(table)]
        )
        np.testing.assert_allclose([depth for _, depth in leaves], table[-1, 2])

    def test_newick_of_a_deep_tree_and_of_one_leaf(self):
        self.save("same.npy", np.zeros((200_000, 1)))
        self.succeed("hierarchy same.npy --linkage ward --newick")
        text = (self.out / "tree.nwk").read_text()
        self.assertEqual((text.count("("), text.count(")")), (199_999, 199_999))
        self.save("one.npy", np.zeros((1, 2)))
        self.succeed("hierarchy one.npy --linkage ward --newick")
        self.assertEqual((self.out / "tree.nwk").read_text(), "0;\n")
        self.assertEqual(np.load(self.out / "linkage.npy").shape, (0, 4))

    def test_refusals(self):
        self.refuse("hierarchy points.npy", "--linkage", 2)
        self.refuse("hierarchy points.npy --linkage ward --clusters 2 --height 1", "together", 2)
        self.refuse("hierarchy points.npy --linkage ward --newick", "needs --out", 2)
        self.refuse("hierarchy points.npy --linkage ward --clusters 25", "from 1 to 24", 2)
        self.refuse("hierarchy points.npy --linkage ward --metric manhattan", "Euclidean", 2)


if __name__ == "__main__":
    unittest.main()
