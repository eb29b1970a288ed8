"""The shared library's name, what it exports, and what it must never call."""

import os
import re
import subprocess
import unittest
from pathlib import Path

LIBRARY = os.environ["PCLUST_LIBRARY"]
HEADERS = Path(os.environ["PCLUST_HEADERS"])

# Prototypes start in the first column. PC_API is not asked for, so that forgetting it is caught.
PROTOTYPE = re.compile(r"^(?!static|typedef)\w[^(;{]*\b(pc_\w+)\(", re.MULTILINE)

# MPICH's MPI_COMM_WORLD is a constant that leaves no symbol, so only Open MPI shows its use.
FORBIDDEN = {
    "prints": r"(__)?v?[fd]?printf(_chk)?|f?puts|f?putc|putchar|fwrite|perror|stdout|stderr",
    "ends the process": r"_?exit|_Exit|quick_exit|abort|__assert_fail|raise|v?errx?",
    "takes over MPI": r"P?MPI_(Init|Init_thread|Finalize|Abort)|ompi_mpi_comm_world",
    "handles signals": r"(__sysv_)?signal|sigaction",
    "changes a setting": r"setlocale|s?rand|(set|put)env|omp_set_num_\w+",
    "pins threads": r"sched_setaffinity|pthread_setaffinity_np|hwloc_set_\w*bind",
}


def output(*command):
    return subprocess.check_output(command, text=True)


def dynamic_symbols(selection):
    """Maps each symbol's name, without its version, to nm's letter for its kind."""
    lines = output("nm", "--dynamic", "--format=posix", selection, LIBRARY).splitlines()
    return {name.partition("@")[0]: kind for name, kind, *_ in map(str.split, lines)}


class Symbols(unittest.TestCase):
    def test_soname(self):
        self.assertRegex(output("objdump", "-p", LIBRARY), r"SONAME\s+libpclust\.so\.1\n")

    def test_exports_are_the_declared_functions(self):
        declared = {
            name for path in HEADERS.rglob("*.h") for name in PROTOTYPE.findall(path.read_text())
        }
        # The absolute symbols are the version script's nodes.
        exported = {name for name, kind in dynamic_symbols("--defined-only").items() if kind != "A"}
        self.assertEqual(exported, declared)

    def test_leaves_the_host_alone(self):
        used = dynamic_symbols("--undefined-only")
        self.assertIn("MPI_Comm_dup", used)
        for offence, pattern in FORBIDDEN.items():
            with self.subTest(offence):
                self.assertEqual([name for name in used if re.fullmatch(pattern, name)], [])


if __name__ == "__main__":
    unittest.main()
