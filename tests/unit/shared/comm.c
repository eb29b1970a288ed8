/* pc_comm as a guest: its errors, lifetimes, budget and options. */
#include <stdio.h>
#include <stdlib.h>

#include "parallel/exchange.h"
#include "parallel/machine.h"
#include "parallel/options.h"
#include "support/sample.h"

static const double values[] = {1, 2, 4};

/* MPI's profiling interface lets a wait fail, and the request it leaves be finished later. */
static bool waits_fail;
static MPI_Request *unfinished;

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    if (!waits_fail)
        return PMPI_Wait(request, status);
    unfinished = request;
    return MPI_ERR_OTHER;
}

/* Open MPI leaks a few bytes as it makes an intercommunicator, which the library never does. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's name */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:MPI_Intercomm_create";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void errors_without_peers_are_local(const struct team *team)
{
    pc_comm *comm = team->comm;
    if (team->rank == 1) {
        pc_dataset *dataset = (pc_dataset *)&comm;
        EXPECT_EQ(pc_comm_create(MPI_COMM_NULL, &comm), PC_ERROR_ARGUMENT);
        EXPECT_EQ(pc_dataset_wrap(NULL, PC_F64, values, 3, 1, &dataset), PC_ERROR_ARGUMENT);
        EXPECT(comm == NULL && dataset == NULL);
        EXPECT_EQ(pc_dataset_set_mask(NULL, NULL), PC_ERROR_ARGUMENT);
        EXPECT_EQ(pc_dataset_fetch(NULL, NULL, 1, NULL, 0, NULL), PC_ERROR_ARGUMENT);
        EXPECT_EQ(pc_assign(NULL, values, 1, NULL), PC_ERROR_ARGUMENT);
        EXPECT(strstr(pc_last_error(), "pc_assign was given a NULL handle") != NULL);
    }
    MPI_Comm between = MPI_COMM_NULL;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, team->mpi, 1 - team->rank, 0, &between);
    EXPECT_ERROR(pc_comm_create(between, &comm), PC_ERROR_ARGUMENT, "not an intracommunicator");
    MPI_Comm_free(&between);
    EXPECT_ERROR(pc_comm_create(team->mpi, team->rank ? NULL : &comm), PC_ERROR_ARGUMENT, "NULL");
    EXPECT(comm == NULL);
}

static void handles_die_in_any_order(const struct team *team)
{
    const char *orders[] = {"cdr", "crd", "dcr", "drc", "rcd", "rdc"};
    for (int64_t i = 0; i < PC_LENGTH(orders); i++) {
        pc_comm *comm = NULL;
        pc_dataset *dataset = NULL;
        pc_result *result = NULL;
        REQUIRE_OK(pc_comm_create_fortran(MPI_Comm_c2f(team->mpi), &comm));
        REQUIRE_OK(pc_dataset_wrap(comm, PC_F64, values, 3, 1, &dataset));
        REQUIRE_OK(pc_assign(dataset, values, 2, &result));
        for (const char *next = orders[i]; *next != '\0'; next++) {
            if (*next == 'c') {
                pc_comm_destroy(comm);
                if (strchr(next, 'd') != NULL)
                    EXPECT_ERROR(pc_dataset_standardize(dataset), PC_ERROR_ARGUMENT, "destroyed");
            } else if (*next == 'd') {
                pc_dataset_destroy(dataset);
            } else {
                EXPECT_EQ(pc_result_sizes(result)[1], 2 * team->ranks);
                pc_result_destroy(result);
            }
        }
    }
    pc_comm_destroy(NULL);
    pc_dataset_destroy(NULL);
    pc_result_destroy(NULL);
}

static void the_environment_caps_the_kernels(const struct team *team)
{
    pc_comm *comm = NULL;
    for (int level = 0; level < PC_LEVEL_COUNT; level++) {
        setenv("PCLUST_KERNELS", pc_level_name(level), 1);
        REQUIRE_OK(pc_comm_create(team->mpi, &comm));
        EXPECT((int)comm->level <= level && pc_level_is_supported(comm->level));
        EXPECT_EQ(strcmp(pc_comm_kernels(comm), pc_level_name(level)) == 0,
                  pc_level_is_supported(level));
        pc_comm_destroy(comm);
    }
    setenv("PCLUST_KERNELS", team->rank == 1 ? "sse9" : "", 1);
    EXPECT_ERROR(pc_comm_create(team->mpi, &comm), PC_ERROR_ARGUMENT, "\"sse9\", not one of");
    unsetenv("PCLUST_KERNELS");
}

static void ask_for_too_much(pc_job *job, void *count)
{
    pc_alloc(job, *(const int64_t *)count, 8);
}

static void the_budget_refuses(const struct team *team)
{
    const struct sample sample = uniform_sample(1, 30000, 1);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *result = NULL;
    REQUIRE_OK(pc_comm_set_memory_budget(team->comm, team->rank == 2 ? 50000 : 0));
    EXPECT_ERROR(pc_assign(share.dataset, values, 3, &result), PC_ERROR_MEMORY,
                 "but its memory budget is 50000");
    EXPECT_ERROR(pc_comm_set_memory_budget(team->comm, -team->rank), PC_ERROR_ARGUMENT, "rank 1");
    REQUIRE_OK(pc_comm_set_memory_budget(team->comm, 0));
    REQUIRE_OK(pc_assign(share.dataset, values, 3, &result));
    for (int shift = 45; shift < 63; shift += 17)
        EXPECT_ERROR(pc_run(team->comm, "test", ask_for_too_much, &(int64_t){(int64_t)1 << shift}),
                     PC_ERROR_MEMORY, "needs at least");
    pc_result_destroy(result);
    pc_dataset_destroy(share.dataset);
}

static void different_calls_are_noticed(const struct team *team)
{
    pc_dataset *dataset = NULL;
    EXPECT_ERROR(team->rank == 1 ? pc_comm_set_threads(team->comm, 1)
                                 : pc_dataset_wrap(team->comm, PC_F64, values, 3, 1, &dataset),
                 PC_ERROR_ARGUMENT, "different collective calls");
    REQUIRE_OK(pc_dataset_wrap(team->comm, PC_F64, values, 3, 1, &dataset));
    EXPECT_ERROR(team->rank == 2 ? pc_dataset_standardize(dataset)
                                 : pc_dataset_set_mask(dataset, NULL),
                 PC_ERROR_ARGUMENT, "different collective calls");
    pc_dataset_destroy(dataset);
}

struct options {
    uint64_t size;
    int64_t count;
    double share;
};

struct later_options {
    struct options known;
    int64_t added;
};

static const struct options defaults = {sizeof defaults, 7, 0.5};
static const pc_field fields[] = {{PC_FIELD(struct options, count), PC_FIELD_INTEGER, 1, 9},
                                  {PC_FIELD(struct options, share), PC_FIELD_REAL, 0, 1}};
static const pc_options_table table = {"test", &defaults, sizeof defaults, fields, 2};
static struct options loaded;

static void load_options(pc_job *job, void *given)
{
    pc_options_load(job, &table, given, &loaded);
}

static void options_may_be_shorter_or_longer(const struct team *team)
{
    struct later_options given = {{0, 0, -1}, -1};
    pc_options_init(&table, &given, offsetof(struct options, share));
    EXPECT(given.known.size == 16 && given.known.count == 7 && given.known.share == -1);
    given.known.count = 3;
    RUN_JOB(team, load_options, &given);
    EXPECT(loaded.count == 3 && loaded.share == 0.5);

    pc_options_init(&table, &given, sizeof given);
    RUN_JOB(team, load_options, team->rank == 1 ? NULL : &given);
    EXPECT(loaded.count == 7 && given.added == 0);
    given.added = team->rank;
    EXPECT_ERROR(pc_run(team->comm, "test", load_options, &given), PC_ERROR_ARGUMENT, "not know");
    given = (struct later_options){{sizeof given, 7, team->rank ? NAN : 1}, 0};
    EXPECT_ERROR(pc_run(team->comm, "test", load_options, &given), PC_ERROR_ARGUMENT, "share is");
    given.known.share = 0.25 * team->rank;
    EXPECT_ERROR(pc_run(team->comm, "test", load_options, &given), PC_ERROR_ARGUMENT,
                 "disagree on the option share");
    given.known.size = 0;
    EXPECT_ERROR(pc_run(team->comm, "test", load_options, &given), PC_ERROR_ARGUMENT,
                 "start from pc_test_defaults()");
}

static void pass_a_block(pc_job *job, void *arrival)
{
    int64_t bytes = 0;
    *(const double **)arrival = pc_ring_start(job, pc_duplicate(job, values, 3, sizeof *values),
                                              sizeof values, 0, 0, &bytes);
    pc_ring_finish(job);
}

/* Memory is lost on purpose here, so this cannot be one of the tests that are checked for leaks. */
static bool buffers_outlast_a_failure_of_mpi(void)
{
    pc_comm *comm = NULL;
    const double *arrival = NULL;
    if (pc_comm_create(MPI_COMM_SELF, &comm) != PC_OK)
        return false;
    const int64_t blocks = live_blocks();
    waits_fail = true;
    bool fine = pc_run(comm, "test", pass_a_block, &arrival) == PC_ERROR_MPI;
    waits_fail = false;
    fine = fine && live_blocks() == blocks + 3 &&
           /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): the library posted them */
           PMPI_Wait(unfinished, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
           PMPI_Wait(unfinished + 1, MPI_STATUS_IGNORE) == MPI_SUCCESS && arrival[2] == values[2];
    fine = fine && pc_comm_set_threads(comm, 1) == PC_ERROR_MPI;
    pc_comm_destroy(comm);
    return fine;
}

static bool outlasted;
static pc_comm *late_comm;
static pc_dataset *late_dataset;

/* The harness has ended its tests, and MPI is still running. */
int MPI_Finalize(void)
{
    outlasted = buffers_outlast_a_failure_of_mpi();
    pc_comm_create(MPI_COMM_WORLD, &late_comm);
    pc_dataset_wrap(late_comm, PC_F64, values, 3, 1, &late_dataset);
    /* Open MPI would leak the duplicate. The pc_comm is left with a handle that it must not use. */
    MPI_Comm duplicate = late_comm->mpi;
    MPI_Comm_free(&duplicate);
    return PMPI_Finalize();
}

static bool handles_outlast_mpi(void)
{
    pc_comm *comm = NULL;
    const int64_t blocks = live_blocks();
    const bool refused = pc_dataset_standardize(late_dataset) == PC_ERROR_MPI &&
                         pc_comm_create_fortran(0, &comm) == PC_ERROR_MPI;
    pc_comm_destroy(late_comm);
    pc_dataset_destroy(late_dataset);
    return refused && live_blocks() == blocks - 3;
}

static int report(bool holds, const char *otherwise)
{
    if (!holds)
        (void)fprintf(stderr, "%s\n", otherwise);
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(void)
{
    const struct test tests[] = {
        TEST(errors_without_peers_are_local, 2),   TEST(handles_die_in_any_order, 2),
        TEST(the_environment_caps_the_kernels, 2), TEST(the_budget_refuses, 3),
        TEST(different_calls_are_noticed, 3),      TEST(options_may_be_shorter_or_longer, 2)};
    pc_comm *comm = NULL;
    int status = report(pc_comm_create(MPI_COMM_WORLD, &comm) == PC_ERROR_MPI,
                        "a pc_comm was not refused before MPI_Init");
    status |= run_tests("comm", tests, PC_LENGTH(tests));
    status |= report(outlasted, "a transfer's buffers did not outlast a failure of MPI");
    return status | report(handles_outlast_mpi(), "handles misbehaved after MPI_Finalize");
}
