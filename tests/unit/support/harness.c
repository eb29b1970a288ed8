#include "support/harness.h"

#include <check.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

enum { TEXT = 1024 };

static char failure[TEXT]; /* this rank's first in the test */
static char current_case[TEXT / 4];
static MPI_Comm team_in_hand;
static jmp_buf *way_out;
static const struct test *all_tests;

bool expect_that(bool holds, const char *file, int line, const char *format, ...)
{
    if (holds || failure[0] != '\0')
        return holds;
    char what[TEXT / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    (void)snprintf(failure, sizeof failure, "%.200s:%d: %s [%s]", file, line, what, current_case);
    return false;
}

bool expect_equal(int64_t actual, int64_t wanted, const char *what, const char *file, int line)
{
    return expect_that(actual == wanted, file, line, "%s is %" PRId64 ", not %" PRId64, what,
                       actual, wanted);
}

bool expect_near(double actual, double wanted, double tolerance, const char *what, const char *file,
                 int line)
{
    return expect_that(actual == wanted || fabs(actual - wanted) <= tolerance, file, line,
                       "%s is %.17g, not %.17g", what, actual, wanted);
}

void expect_error(pc_status actual, pc_status wanted, const char *words, const char *file, int line)
{
    char first[PC_MESSAGE_SIZE];
    (void)snprintf(first, sizeof first, "%s", pc_last_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, team_in_hand);
    expect_that(actual == wanted && strstr(pc_last_error(), words) != NULL, file, line,
                "got status %d and \"%s\", not %d and \"%s\"", actual, pc_last_error(), wanted,
                words);
    expect_that(strcmp(first, pc_last_error()) == 0, file, line, "\"%s\" differs from \"%s\"",
                pc_last_error(), first);
}

void require_ok(pc_status status, const char *file, int line)
{
    int fine = expect_that(status == PC_OK, file, line, "failed: %s", pc_last_error());
    MPI_Allreduce(MPI_IN_PLACE, &fine, 1, MPI_INT, MPI_LAND, team_in_hand);
    if (!fine)
        longjmp(*way_out, 1);
}

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

/* Ranks outside a team sleep, which leaves the cores to those in it. */
static void wait_for_all(MPI_Comm mpi)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(mpi, &request);
    int done = 0;
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        (void)thrd_sleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}

static void work_as_team(struct team *team, team_work work, void *context)
{
    jmp_buf here;
    way_out = &here;
    team_in_hand = team->mpi;
    if (setjmp(here) == 0) {
        REQUIRE_OK(pc_comm_create(team->mpi, &team->comm));
        REQUIRE_OK(pc_comm_set_threads(team->comm, team->ranks == 1 ? 2 : 1));
        work(team, context);
    }
    way_out = NULL;
}

void on_ranks(int ranks, team_work work, void *context)
{
    MPI_Comm outer = team_in_hand;
    jmp_buf *outer_way_out = way_out;
    struct team team = {.ranks = ranks};
    int available = 0;
    MPI_Comm_rank(outer, &team.rank);
    MPI_Comm_size(outer, &available);
    if (!EXPECT_MSG(ranks <= available, "the test needs %d ranks", ranks))
        return;
    MPI_Comm_split(outer, team.rank < ranks ? 0 : MPI_UNDEFINED, 0, &team.mpi);
    if (team.rank < ranks) {
        work_as_team(&team, work, context);
        pc_comm_destroy(team.comm);
        MPI_Comm_free(&team.mpi);
    }
    team_in_hand = outer;
    way_out = outer_way_out;
    wait_for_all(outer);
}

static void run_test(const struct team *team, void *test)
{
    ((const struct test *)test)->run(team);
}

START_TEST(run_and_agree)
{
    failure[0] = current_case[0] = '\0';
    const int64_t blocks = live_blocks();
    on_ranks(all_tests[_i].ranks, run_test, (void *)&all_tests[_i]);
    EXPECT_MSG(live_blocks() == blocks, "%" PRId64 " blocks leaked", live_blocks() - blocks);
    free_test_memory();

    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int failed_rank = failure[0] ? rank : INT32_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (failed_rank < INT32_MAX)
        MPI_Bcast(failure, sizeof failure, MPI_CHAR, failed_rank, MPI_COMM_WORLD);
    ck_assert_msg(failed_rank == INT32_MAX, "on rank %d: %s", failed_rank, failure);
}
END_TEST

int run_tests(const char *suite, const struct test *tests, int64_t count)
{
    int provided = 0;
    int rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    team_in_hand = MPI_COMM_WORLD;
    all_tests = tests;

    Suite *cases = suite_create(suite);
    for (int i = 0; i < count; i++) {
        TCase *one = tcase_create(tests[i].name);
        tcase_add_loop_test(one, run_and_agree, i, i + 1);
        suite_add_tcase(cases, one);
    }
    SRunner *runner = srunner_create(cases);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, rank == 0 ? CK_ENV : CK_SILENT);
    const bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    MPI_Finalize();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
