# shellcheck shell=bash
# Sourced by the scripts that start the driver. MPIEXEC, if set, names another launcher.

# Where several MPIs are installed, plain mpirun may belong to any of them.
MPIEXEC=${MPIEXEC:-$(command -v mpirun.openmpi || echo mpirun)}
export MPIEXEC

# Open MPI otherwise refuses to run as root, or with more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1
