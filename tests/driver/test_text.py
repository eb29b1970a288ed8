"""Delimited text as people save it."""

import unittest

import numpy as np
from support import DriverTest, delimited

ROWS = "1.5,2\n3,4.5\n5,6\n7,8\n"


def decimal_comma(value):
    return str(value).replace(".", ",")


def fortran(value):
    return f"{value:24.17E}".replace("E", "D")


def numbered(rows, name):
    return [[name(number), *row] for number, row in enumerate(rows)]


class TextTest(DriverTest):
    def test_every_dialect_gives_the_same_points(self):
        rows = self.points.tolist()
        table = [["x", "y", "z"], *rows]
        dialects = {
            "no header or last newline": delimited(rows).rstrip(),
            "tabs and lone returns": delimited(table, "\t", "\r"),
            "a European spreadsheet": "\ufeffSurvey 2024;;\r\n;;\r\n"
            + delimited(table, ";", "\r\n", decimal_comma),
            "Fortran under a title": "Final positions of all atoms\n"
            + delimited(rows, "  ", " \n", fortran),
            "quotes and trailing separators": delimited(table, ", ", ",\n", '"{}"'.format),
            "comments and blank rows": "# a, b\n" + delimited(table, "|", "\n\n# 1|2|3\n"),
            "pandas": ",0,1,2\n" + delimited(numbered(rows, str)),
            "R": '"x" "y" "z"\n' + delimited(numbered(rows, '"{}"'.format), " "),
        }
        for name, text in dialects.items():
            with self.subTest(name):
                self.write("data.txt", text)
                self.assert_reads("data.txt", self.points, ranks=3)

    def test_numbers_are_rounded_correctly(self):
        # The mean of two equal similarities is that value, to the bit.
        for text in ["0.3", "123456789012345e-22", "9007199254740993", "0.1234567890123456789012"]:
            with self.subTest(text):
                self.write("pair.txt", f"0 -{text}\n-{text} 0\n")
                summary = self.succeed("affinity pair.txt --similarities --preference mean")
                self.assertEqual(summary["preference"], -float(text))

    def test_doubtful_lines_are_named(self):
        faults = {
            "x,y\n" + ROWS + "9,\n": r"line 6: column 2 \(y\) is empty",
            ROWS + "9\n": "line 5: 1 cell, where other lines have 2",
            ROWS + "#N/A,1\n": "line 5: '#N/A' in column 1 is not a number",
            ROWS + "1,nan\n": "line 5: 'nan' in column 2 is not a finite number",
            ROWS + '"1,2\n': "line 5: a quote",
            "oops,2\n" + ROWS: "line 1: 'oops' .* --header yes",
            "NA,NA\n" + ROWS: "line 1: 'NA'",
            "0,1\n" + "0.5,1.5\n" * 4: "line 1: .* --header yes or no",
            "length\n1,5\n2,5\n3,5\n": "line 1: 1 cell",
            "1,234\t5\n6\t7\n": "line 1: .* decimals or thousands",
            "1,5;2\n3;1.234\n": "line 2: a number has a point, .* line 1 has a comma",
            "x,my kind\n1,a\n2,b\n": r"column 2 \(my kind\) holds text.* --ignore 2",
            "# nothing\n": "has no rows",
        }
        for text, message in faults.items():
            with self.subTest(text):
                self.write("data.csv", text)
                self.refuse("affinity data.csv", message)

    def test_named_lines_that_may_not_be_rows(self):
        for line, message in {"#c,5,6": "a comment or a row", "Total,4,6": "may sum"}.items():
            with self.subTest(line):
                self.write("data.csv", f"name,x,y\na,1,2\nb,3,4\n{line}\n")
                self.refuse("affinity data.csv --names name", f"line 4: .*{message}")

    def test_the_first_fault_is_reported_from_any_rank(self):
        self.write("data.csv", ROWS * 100 + "1,x\n" + ROWS * 100 + "y,1\n")
        self.refuse("affinity data.csv", "line 401: 'x'", ranks=4)

    def test_options_settle_doubts(self):
        self.write("data.txt", "0 1\n1,250 2\n3 4,500\n9 9\n")
        points = np.array([[1.25, 2], [3, 4.5], [9, 9]])
        self.assert_reads("data.txt --header yes --separator space --decimal-comma", points)

    def test_more_ranks_than_rows(self):
        self.write("data.csv", "1\n2\n9\n")
        self.assert_reads("data.csv", np.array([[1.0], [2], [9]]), ranks=7)

    def test_columns_by_name_number_and_range(self):
        rows = [["a", x, 7, y, z, "b"] for x, y, z in self.points]
        self.write("data.csv", "id,x-box,w,y-box,z,note\n" + delimited(rows))
        self.assert_reads("data.csv --columns x-box,4-z", self.points)
        self.assert_reads("data.csv --columns 2- --ignore note,y-box-z", self.points[:, :1])
        self.refuse("affinity data.csv --columns xbox", "did you mean x-box", status=2)


if __name__ == "__main__":
    unittest.main()
