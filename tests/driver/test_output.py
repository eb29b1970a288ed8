"""What is left in the --out folder."""

import csv
import unittest

import numpy as np
from support import DriverTest, delimited


class OutputTest(DriverTest):
    def contents(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir()}

    def csv_rows(self, name):
        with (self.out / name).open(newline="") as file:
            return list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))

    def test_names_stay_text(self):
        names = ["007", 'a "b", c', "=1+1", *(f"p{row}" for row in range(3, 24))]
        quoted = ['"' + name.replace('"', '""') + '"' for name in names]
        rows = [[name, *row] for name, row in zip(quoted, self.points, strict=True)]
        self.write("data.csv", "name,x,y,z\n" + delimited(rows))
        self.write("names.txt", "\n".join(quoted))
        names[2] = "'=1+1"
        for source in ["data.csv --names name", "points.npy --names names.txt"]:
            with self.subTest(source):
                self.succeed(f"affinity {source} --format csv", ranks=3)
                labels = self.csv_rows("labels.csv")
                self.assertEqual([name for name, _ in labels], names)
                exemplars = self.csv_rows("exemplars.csv")
                self.assertEqual(len(exemplars), 3)
                for label, (name, row) in enumerate(exemplars):
                    self.assertEqual(labels[int(row)], [name, label])

    def test_a_run_replaces_its_predecessor_and_nothing_else(self):
        self.succeed("generate checkerboard --points 50 --classes 5")
        self.write("out/mine.txt", "keep")
        self.succeed("affinity out/points.npy")
        labels = self.labels()
        summary = self.succeed("affinity out/points.npy --format csv", ranks=2)
        self.assertEqual(summary["files"], ["labels.csv", "exemplars.csv"])
        kept = {"summary.json", "points.npy", "classes.npy", "mine.txt"}
        self.assertEqual(set(self.contents()), kept | set(summary["files"]))
        np.testing.assert_array_equal(np.loadtxt(self.out / "labels.csv"), labels)

    def test_a_failure_leaves_earlier_outputs_whole(self):
        self.succeed("affinity points.npy")
        before = self.contents()
        self.points[-1, 1] = np.nan
        self.save("bad.npy", self.points)
        self.refuse("affinity bad.npy --out out", "NaN", ranks=3)
        self.assertEqual(self.contents(), before)

    def test_an_unusable_folder_is_found_before_the_data_is_read(self):
        self.refuse("affinity absent.npy --out points.npy", "cannot write in points.npy", ranks=2)

    def test_an_input_is_not_overwritten(self):
        self.save("labels.npy", self.classes)
        self.refuse("affinity points.npy --truth labels.npy --out .", "overwrite the input")


if __name__ == "__main__":
    unittest.main()
