"""What the timings depend on: the processor, and the kernel that the peers' BLAS picked."""

import os
import platform
from pathlib import Path

from threadpoolctl import threadpool_info

BYTE_DOT_PRODUCT_FLAGS = {"avx512_vnni", "avx_vnni", "asimddp"}


def _processor_field(*names: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        name, _, value = line.partition(":")
        if name.strip() in names:
            return value.strip()
    return ""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def has_byte_dot_product() -> bool:
    return not BYTE_DOT_PRODUCT_FLAGS.isdisjoint(_processor_field("flags", "Features").split())


def describe_processor() -> str:
    name = _processor_field("model name") or platform.machine()
    dot_product = "with" if has_byte_dot_product() else "without"
    return f"{name}, {cores()} cores, {dot_product} an 8-bit dot product"


def describe_blas() -> str:
    """Sees only the libraries that the peers have loaded so far."""
    descriptions = {
        f"{pool['internal_api']} {pool['version']}, kernel {pool.get('architecture', 'unnamed')}, "
        f"{pool['num_threads']} threads"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return "; ".join(sorted(descriptions))
