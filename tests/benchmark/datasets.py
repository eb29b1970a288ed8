"""The data sets. Each is made when first used, seeded by its name, and kept on disk."""

import gzip
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from .driver import Array, Driver

Precision = Literal["float32", "float64"]
UciName = Literal["letter", "shuttle", "skin"]

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")

# The file, its separator and its number of header lines. The class is always the last column.
UCI_FILES: dict[UciName, tuple[str, str | None, int]] = {
    "letter": ("letter.csv", ",", 1),
    "shuttle": ("shuttle.txt", None, 0),
    "skin": ("skin.csv", ",", 1),
}


class MissingDataError(Exception):
    """A row needs a file that the user has not supplied."""


def _generator(name: str) -> Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


@dataclass(frozen=True)
class Dataset:
    """A path-like .npy file, so it serves as an argument of the driver. Peers `load` it."""

    cache: Path
    name: str
    make: Callable[[Generator], Array]

    def __fspath__(self) -> str:
        path = self.cache / f"{self.name}.npy"
        if not path.exists():
            values = np.ascontiguousarray(self.make(_generator(self.name)))
            self.cache.mkdir(parents=True, exist_ok=True)
            # An interrupted run must not leave half a file under the real name.
            partial = path.with_suffix(".partial.npy")
            np.save(partial, values)
            partial.replace(path)
        return str(path)

    def load(self) -> Array:
        values: Array = np.load(self.__fspath__())
        return values

    def derive(self, suffix: str, change: Callable[[Array, Generator], Array]) -> "Dataset":
        """The suffix names the cached file, so it must differ whenever `change` does."""
        return Dataset(
            self.cache, f"{self.name}-{suffix}", lambda random: change(self.load(), random)
        )

    def sample(self, count: int) -> "Dataset":
        """Random rows, none taken twice: a subset, or starting centres."""
        return self.derive(
            f"sample{count}", lambda rows, random: random.choice(rows, count, replace=False)
        )

    def rotated(self) -> "Dataset":
        """Takes values off their grid. Sets of one dimension turn alike, so queries still fit."""

        def rotate(rows: Array, _: Generator) -> Array:
            dims = rows.shape[1]
            rotation = np.linalg.qr(_generator("rotation").standard_normal((dims, dims)))[0]
            turned: Array = (rows @ rotation).astype(rows.dtype)
            return turned

        return self.derive("rotated", rotate)


@dataclass(frozen=True)
class Datasets:
    cache: Path
    driver: Driver
    uci_folder: Path | None

    def _dataset(self, make: Callable[[Generator], Array], *name: object) -> Dataset:
        return Dataset(self.cache, "-".join(map(str, name)), make)

    def uniform(self, count: int, dims: int, precision: Precision = "float64") -> Dataset:
        def make(random: Generator) -> Array:
            return random.random((count, dims)).astype(precision)

        return self._dataset(make, "uniform", count, dims, precision)

    def gaussian(self, count: int, dims: int, precision: Precision = "float64") -> Dataset:
        def make(random: Generator) -> Array:
            return random.standard_normal((count, dims)).astype(precision)

        return self._dataset(make, "gaussian", count, dims, precision)

    def blobs(
        self, count: int, dims: int, blobs: int, spread: float, precision: Precision = "float64"
    ) -> Dataset:
        """Normal clouds of standard deviation `spread` about standard normal centres."""

        def make(random: Generator) -> Array:
            centres = random.standard_normal((blobs, dims))
            points: Array = random.normal(0.0, spread, (count, dims))
            points += centres[random.integers(blobs, size=count)]
            return points.astype(precision)

        return self._dataset(make, "blobs", count, dims, blobs, spread, precision)

    def checkerboard(
        self, count: int, classes: int, part: Literal["points", "classes"] = "points"
    ) -> Dataset:
        def make(_: Generator) -> Array:
            run = self.driver.run(
                ["generate", "checkerboard", "--points", count, "--classes", classes]
            )
            return run.arrays[part]

        return self._dataset(make, "checkerboard", count, classes, part)

    def fashion_mnist(
        self, count: int, precision: Precision = "float64", part: Literal["train", "t10k"] = "train"
    ) -> Dataset:
        """The first images of the 60,000 for training or the 10,000 for testing, scaled to 1."""

        def make(_: Generator) -> Array:
            with gzip.open(FASHION_MNIST / f"{part}-images-idx3-ubyte.gz") as file:
                header = struct.Struct(">8xII")
                height, width = header.unpack(file.read(header.size))
                pixels = np.frombuffer(file.read(count * height * width), np.uint8)
            images: Array = pixels.reshape(count, height * width) / 255
            return images.astype(precision)

        return self._dataset(make, "fashion-mnist", part, count, precision)

    def uci(self, name: UciName) -> Dataset:
        """The features of a file from the UCI Machine Learning Repository."""
        file, separator, header_lines = UCI_FILES[name]

        def make(_: Generator) -> Array:
            if self.uci_folder is None or not (self.uci_folder / file).exists():
                raise MissingDataError(f"needs {file} in the folder given by --data")
            fields: Array = np.loadtxt(
                self.uci_folder / file, str, delimiter=separator, skiprows=header_lines
            )
            return fields[:, :-1].astype(np.float64)

        return self._dataset(make, "uci", name)
