/* Check under MPI. A rank that left a test alone would hang the others, so failures are recorded
 * where they happen, and Check hears of them only once all ranks agree. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "parallel/job.h"
#include "pclust.h"
#include "support/memory.h"

/* Records a failure and goes on. One rank may do this alone. */
#define EXPECT(condition) expect_that(condition, __FILE__, __LINE__, "%s", #condition)
#define EXPECT_MSG(condition, ...) expect_that(condition, __FILE__, __LINE__, __VA_ARGS__)
#define EXPECT_EQ(actual, wanted) expect_equal(actual, wanted, #actual, __FILE__, __LINE__)
#define EXPECT_NEAR(actual, wanted, tolerance)                                                     \
    expect_near(actual, wanted, tolerance, #actual, __FILE__, __LINE__)

/* Collective. The call must fail with `status` and the same message everywhere, holding `words`. */
#define EXPECT_ERROR(call, status, words) expect_error(call, status, words, __FILE__, __LINE__)

/* Collective. Unless the call succeeds on all ranks of the team, they all leave the test. */
#define REQUIRE_OK(call) require_ok(call, __FILE__, __LINE__)

bool expect_that(bool holds, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool expect_equal(int64_t actual, int64_t wanted, const char *what, const char *file, int line);
bool expect_near(double actual, double wanted, double tolerance, const char *what, const char *file,
                 int line);
void expect_error(pc_status actual, pc_status wanted, const char *words, const char *file,
                  int line);
void require_ok(pc_status status, const char *file, int line);

/* Words that are added to the message of a later failure, such as which case of a loop it is. */
void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The ranks that run a test, or a part of one. */
struct team {
    MPI_Comm mpi;
    pc_comm *comm;
    int rank;
    int ranks;
};

typedef void (*team_work)(const struct team *team, void *context);

/* Collective over the team in hand. Runs `work` on its first `ranks` ranks, with a pc_comm. */
void on_ranks(int ranks, team_work work, void *context);

/* Collective. Runs `body` as a job, for tests of the library's internals. */
#define RUN_JOB(team, body, argument) REQUIRE_OK(pc_run((team)->comm, "test", body, argument))

struct test {
    const char *name;
    void (*run)(const struct team *team);
    int ranks;
};

#define TEST(function, ranks) ((struct test){#function, function, ranks})

/* A test program's main. It must be launched on as many ranks as its widest test takes. Every test
 * also fails if it leaks any of the library's memory. */
int run_tests(const char *suite, const struct test *tests, int64_t count);

#endif
