#include "output/resources.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "output/summary.h"

/* Collective. Counts the processors that any rank on this node may use. */
static int processors_in_reach(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        memset(&allowed, 0xff, sizeof allowed);
    agree();
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &allowed, (int)sizeof allowed, MPI_BYTE, MPI_BOR, node);
    MPI_Comm_free(&node);
    return CPU_COUNT(&allowed);
}

static void note_binding(void)
{
    int in_reach = processors_in_reach();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    /* OpenMP's own binding narrows this thread's mask, which then says nothing of the rank's. */
    if (in_reach >= online || getenv("OMP_PROC_BIND") || getenv("OMP_PLACES"))
        return;
    summary_note(text_format("The ranks are bound to %d of this node's %ld processors. To use the "
                             "others, start more ranks or give mpirun --bind-to none.",
                             in_reach, online));
}

/* Not from getrusage, whose peak includes that of the program which started this one. */
static int64_t peak_resident_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    int64_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, key, sizeof key - 1) == 0)
            kibibytes = strtoll(line + sizeof key - 1, NULL, 10);
    }
    (void)fclose(status);
    return kibibytes * 1024;
}

void resources_report(const pc_comm *comm)
{
    summary_integer("ranks", process_count());
    summary_integer("threads", reduce_over_ranks(pc_comm_threads(comm), MPI_MAX));
    summary_text("kernels", pc_comm_kernels(comm));
    summary_integer("peak_memory_bytes", reduce_over_ranks(peak_resident_bytes(), MPI_MAX));
    note_binding();
}
