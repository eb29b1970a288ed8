"""Every module here is a suite of that name.

It defines `rows(datasets: Datasets) -> Iterator[Row]`. Listing the rows must be cheap: data is
made, and peers are prepared, only for the rows that are measured.
"""

import importlib
import pkgutil

from ..datasets import Datasets
from ..rows import Row


def discover(datasets: Datasets) -> dict[str, list[Row]]:
    return {
        module.name: list(importlib.import_module(f"{__name__}.{module.name}").rows(datasets))
        for module in pkgutil.iter_modules(__path__)
    }
