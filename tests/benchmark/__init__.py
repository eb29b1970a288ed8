"""Times the pclust driver beside the fastest peers. Start it with tests/benchmark/run."""
