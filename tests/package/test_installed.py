"""Installs into a scratch prefix and uses it as a host would, with nothing but pkg-config."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

HOST_SOURCE = Path(__file__).with_name("host.c")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


def words(variable):
    return shlex.split(os.environ.get(variable, ""))


COMPILERS = {
    "C99": [*words("CC"), "-x", "c", "-std=c99", "-Wstrict-prototypes"],
    "C++11": [*words("CXX"), "-x", "c++", "-std=c++11"],
}


def output(*command, **variables):
    return subprocess.check_output(command, text=True, env=os.environ | variables)


def install(destination):
    """Returns the folder of pclust.pc, whose prefix is corrected to where the files now are."""
    build = os.environ["PCLUST_BUILD"]
    output(os.environ["MESON"], "install", "-C", build, "--destdir", destination)
    (module,) = destination.rglob("pclust.pc")
    prefix = f"{destination}{os.environ['PCLUST_PREFIX']}"
    module.write_text(re.sub(r"(?m)^prefix=.*", f"prefix={prefix}", module.read_text()))
    return module.parent


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.modules = install(cls.scratch)

    def pkg_config(self, *options):
        search = os.pathsep.join([str(self.modules), os.environ.get("PKG_CONFIG_PATH", "")])
        return shlex.split(output("pkg-config", *options, "pclust", PKG_CONFIG_PATH=search))

    def test_header_compiles_alone(self):
        source = self.scratch / "header_alone"
        source.write_text("#include <pclust.h>\n")
        for language, compiler in COMPILERS.items():
            with self.subTest(language):
                output(*compiler, *WARNINGS, "-fsyntax-only", source, *self.pkg_config("--cflags"))

    def test_host_builds_and_clusters(self):
        host = self.scratch / "host"
        flags = [*self.pkg_config("--cflags", "--libs"), *words("LDFLAGS")]
        (libraries,) = self.pkg_config("--variable=libdir")
        search = os.pathsep.join(filter(None, [libraries, os.environ.get("LD_LIBRARY_PATH")]))
        for language, compiler in COMPILERS.items():
            with self.subTest(language):
                output(*compiler, "-o", host, HOST_SOURCE, *flags)
                printed = output(*words("MPIEXEC"), "-n", "2", host, LD_LIBRARY_PATH=search)
                self.assertEqual(
                    sorted(printed.splitlines()), ["rank 0: 0 0 0 of 2", "rank 1: 1 1 1 of 2"]
                )


if __name__ == "__main__":
    unittest.main()
