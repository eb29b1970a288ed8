/* The processor: its cores, by hwloc, and its instruction sets. */
#include <hwloc.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "parallel/machine.h"

static hwloc_topology_t topology;
static pthread_once_t topology_once = PTHREAD_ONCE_INIT;

static void load_topology(void)
{
    if (hwloc_topology_init(&topology) != 0) {
        topology = NULL;
        return;
    }
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        topology = NULL;
    }
}

/* An OpenMP runtime that binds has already pinned this thread to the first of its places, so the
 * places tell what the process may use, and the thread's binding does not. */
static bool add_openmp_places(hwloc_bitmap_t usable)
{
    const int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
    for (int place = 0; place < places; place++) {
        int processors[PC_MOST_CORES];
        const int count = omp_get_place_num_procs(place);
        if (count > PC_MOST_CORES)
            return false;
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(usable, (unsigned)processors[i]);
    }
    return places > 0;
}

void pc_machine_mark_cores(int cores[PC_MOST_CORES])
{
    pthread_once(&topology_once, load_topology);
    hwloc_bitmap_t usable = topology ? hwloc_bitmap_alloc() : NULL;
    if (usable == NULL)
        return;
    if (!add_openmp_places(usable) && hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD))
        hwloc_bitmap_fill(usable);

    /* Ranks in different cpusets see different topologies, so only the system's own processor
     * numbers mean the same to all of them. A core's complete set includes those it may not use. */
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = hwloc_get_obj_by_depth(topology, depth, 0); core != NULL;
         core = core->next_cousin)
        if (hwloc_bitmap_intersects(core->cpuset, usable))
            cores[hwloc_bitmap_first(core->complete_cpuset) % PC_MOST_CORES] = 1;
    hwloc_bitmap_free(usable);
}

const char *pc_level_name(pc_level level)
{
    static const char *const names[PC_LEVEL_COUNT] = {"plain", "neon", "neon-dot", "avx2",
                                                      "avx512"};
    return names[level];
}

bool pc_level_is_supported(pc_level level)
{
    switch (level) {
#if defined(__x86_64__)
    case PC_LEVEL_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case PC_LEVEL_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512vnni");
#elif defined(__aarch64__)
    case PC_LEVEL_NEON_DOT:
        return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
    case PC_LEVEL_NEON:
#endif
    case PC_LEVEL_PLAIN:
        return true;
    default:
        return false;
    }
}

pc_level pc_machine_level(pc_job *job)
{
    const char *cap = getenv("PCLUST_KERNELS");
    int level = PC_LEVEL_COUNT - 1;
    while (cap != NULL && *cap != '\0' && strcmp(cap, pc_level_name(level)) != 0)
        if (--level < 0)
            pc_fail(job, PC_ERROR_ARGUMENT,
                    "PCLUST_KERNELS is \"%.40s\", not one of avx512, avx2, neon-dot, neon, plain",
                    cap);
    while (!pc_level_is_supported(level))
        level--;
    return level;
}
