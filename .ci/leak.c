/* Leaks on purpose, to show that the suppressions for Open MPI leave the leak checker awake. */
#include <hwloc.h>
#include <mpi.h>

/* The hardest case to tell apart: Open MPI leaks from the same function of hwloc. */
static void leak_on_purpose(void)
{
    hwloc_bitmap_fill(hwloc_bitmap_alloc());
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    leak_on_purpose();
    MPI_Finalize();
    return 0;
}
