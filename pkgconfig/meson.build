# The concrete MPI module, since the library's ABI is that MPI's.
import('pkgconfig').generate(libpclust,
  name: 'pclust',
  description: 'Exact, reproducible clustering of data that is spread over MPI ranks',
  requires: get_option('mpi'),
)
