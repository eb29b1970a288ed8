/* Thread counts on a described node of 24 cores, and the floating-point mode of all threads. */
#include <omp.h>
#include <stdlib.h>

#include "parallel/machine.h"
#include "support/sample.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { CORES = 24, THREADS = 3 };

static int thread_support = MPI_THREAD_FUNNELED;

/* MPI itself is to see the real machine. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    const int code = PMPI_Init_thread(argc, argv, required, provided);
    setenv("HWLOC_SYNTHETIC", "package:2 core:12 pu:2", 1);
    unsetenv("OMP_NUM_THREADS");
    return code;
}

int MPI_Query_thread(int *provided)
{
    *provided = thread_support;
    return MPI_SUCCESS;
}

static void flush_to_zero(void)
{
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

/* Tells both the rounding direction and whether subnormal numbers survive. */
static uint64_t observed_mode(void)
{
    const volatile double tiny = 0x1p-1022;
    const volatile double one = 1;
    return pc_bits(tiny / 2) ^ pc_bits(one / 3);
}

static pc_progress_answer expect_mode(const pc_progress *progress, void *mode)
{
    (void)progress;
    EXPECT(observed_mode() == *(const uint64_t *)mode);
    return PC_PROGRESS_CONTINUE;
}

static const double *distances_to_origin(const struct share *share)
{
    pc_result *result = NULL;
    REQUIRE_OK(pc_assign(share->dataset, (const double[]){0, 0}, 1, &result));
    const double *distances = test_copy(pc_result_distances(result), share->count, sizeof(double));
    pc_result_destroy(result);
    return distances;
}

static void the_floating_point_mode_is_neither_used_nor_changed(const struct team *team)
{
    struct sample sample = uniform_sample(1, 100000, 2);
    for (int64_t i = 0; i < sample.count * sample.dims; i += 3)
        sample.values[i] = sample.values[i + 1] *= 1e-157;
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    REQUIRE_OK(pc_comm_set_threads(team->comm, 1));
    const double *wanted = distances_to_origin(&share);

    /* OpenMP's threads are ended, so that the library is the one to start them. */
    omp_pause_resource_all(omp_pause_soft);
    (void)fesetround(FE_UPWARD);
    flush_to_zero();
    REQUIRE_OK(pc_comm_set_threads(team->comm, THREADS));
    uint64_t mode = observed_mode();
    pc_comm_set_progress(team->comm, expect_mode, &mode);
    const double *distances = distances_to_origin(&share);
    int changed = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : changed)
    {
        changed += observed_mode() != mode;
        (void)fesetenv(FE_DFL_ENV);
    }
    EXPECT_EQ(changed, 0);
    for (int64_t i = 0; i < share.count; i++)
        EXPECT_NEAR(distances[i], wanted[i], 0);

    pc_comm_set_progress(team->comm, NULL, NULL);
    (void)feclearexcept(FE_ALL_EXCEPT);
    distances_to_origin(&share);
    EXPECT_EQ(fetestexcept(FE_ALL_EXCEPT), 0);
    pc_dataset_destroy(share.dataset);
}

static void expect_share_of_cores(const struct team *team, void *unused)
{
    (void)unused;
    REQUIRE_OK(pc_comm_set_threads(team->comm, 0));
    const double cores = fmin(CORES, pc_machine_core_quota());
    EXPECT_EQ(pc_comm_threads(team->comm), pc_max((int64_t)(cores / team->ranks), 1));

    int *marked = test_alloc(PC_MOST_CORES, sizeof *marked);
    pc_machine_mark_cores(marked);
    for (int core = 0; core < PC_MOST_CORES; core++)
        EXPECT_EQ(marked[core], core < 2 * CORES && core % 2 == 0);
}

static void ranks_share_the_cores(const struct team *team)
{
    for (int ranks = 1; ranks <= team->ranks; ranks++)
        on_ranks(ranks, expect_share_of_cores, NULL);
}

static void the_host_outranks_the_environment(const struct team *team)
{
    REQUIRE_OK(pc_comm_set_threads(team->comm, 0));
    const int64_t automatic = pc_comm_threads(team->comm);
    /* OpenMP reads the variable only as it starts, so it is told as well. */
    omp_set_num_threads(5);
    setenv("OMP_NUM_THREADS", "", 1);
    EXPECT_EQ(pc_comm_threads(team->comm), automatic);
    setenv("OMP_NUM_THREADS", "5", 1);
    EXPECT_EQ(pc_comm_threads(team->comm), 5);
    REQUIRE_OK(pc_comm_set_threads(team->comm, team->rank + 2));
    EXPECT_ERROR(pc_comm_set_threads(team->comm, team->rank == 1 ? 4097 : 1), PC_ERROR_ARGUMENT,
                 "threads is 4097 on rank 1");
    EXPECT_EQ(pc_comm_threads(team->comm), team->rank + 2);
    EXPECT_EQ(omp_get_max_threads(), 5);
    EXPECT_EQ(pc_comm_threads(NULL), 0);
    unsetenv("OMP_NUM_THREADS");
}

static void expect_one_thread(const struct team *team, void *unused)
{
    (void)unused;
    REQUIRE_OK(pc_comm_set_threads(team->comm, 0));
    EXPECT_EQ(pc_comm_threads(team->comm), 1);
}

static void one_thread_where_more_would_intrude(const struct team *team)
{
    REQUIRE_OK(pc_comm_set_threads(team->comm, 0));
    int64_t most = 0;
#pragma omp parallel num_threads(2) reduction(max : most)
    most = pc_comm_threads(team->comm);
    EXPECT_EQ(most, 1);

    thread_support = MPI_THREAD_SINGLE;
    on_ranks(1, expect_one_thread, NULL);
    thread_support = MPI_THREAD_FUNNELED;
}

static void fail_late_tasks(void *job, int64_t first, int64_t end, int worker)
{
    (void)worker;
    pc_alloc(job, end - first, 1);
    if (first >= 500)
        pc_fail(job, PC_ERROR_DATA, "task %" PRId64 ".", first);
}

static void run_failing_loop(pc_job *job, void *unused)
{
    (void)unused;
    pc_parallel(job, NULL, 1000, 5, fail_late_tasks, job);
}

static void the_earliest_task_s_error_stands(const struct team *team)
{
    REQUIRE_OK(pc_comm_set_threads(team->comm, THREADS));
    for (int round = 0; round < 50; round++)
        EXPECT_ERROR(pc_run(team->comm, "test", run_failing_loop, NULL), PC_ERROR_DATA,
                     "task 500.");
}

int main(void)
{
    const struct test tests[] = {
        TEST(the_floating_point_mode_is_neither_used_nor_changed, 1),
        TEST(ranks_share_the_cores, 3), TEST(the_host_outranks_the_environment, 2),
        TEST(one_thread_where_more_would_intrude, 1), TEST(the_earliest_task_s_error_stands, 1)};
    return run_tests("threads", tests, PC_LENGTH(tests));
}
