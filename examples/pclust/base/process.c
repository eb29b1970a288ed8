#include "base/process.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/progress.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

struct cleanup {
    void (*action)(void *);
    void *subject;
    struct cleanup *earlier;
};

static int rank;
static int count;
static char cause[2048];
static struct cleanup *latest_cleanup;

void process_start(int *argc, char ***argv)
{
    int provided = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
}

int process_rank(void)
{
    return rank;
}

int process_count(void)
{
    return count;
}

/* Returns the status of the lowest rank that failed, which prints its cause. */
static int vote(int status)
{
    struct {
        int rank;
        int status;
    } first = {status == STATUS_DONE ? count : rank, status};
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
    if (first.rank == rank) {
        progress_clear();
        (void)fprintf(stderr, "pclust: %s\n", cause);
    }
    return first.status;
}

static _Noreturn void leave(int status)
{
    for (const struct cleanup *cleanup = latest_cleanup; cleanup; cleanup = cleanup->earlier)
        cleanup->action(cleanup->subject);
    release_all();
    /* A launcher kills the other ranks once one exits with an error, so all tidy up first. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    exit(status);
}

void agree(void)
{
    int status = vote(STATUS_DONE);
    if (status != STATUS_DONE)
        leave(status);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    leave(vote(STATUS_FAILED));
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    leave(vote(STATUS_USAGE));
}

void finish(void)
{
    if (fflush(stdout) != 0)
        fail("cannot write to standard output");
    leave(vote(STATUS_DONE));
}

void at_finish(void (*action)(void *), void *subject)
{
    struct cleanup *cleanup = allocate(1, sizeof *cleanup);
    *cleanup = (struct cleanup){action, subject, latest_cleanup};
    latest_cleanup = cleanup;
}

void require_success(pc_status status)
{
    if (status == PC_OK)
        return;
    const char *message = pc_last_error();
    if (status == PC_ERROR_MPI) {
        /* With MPI broken there is no way left to agree. */
        (void)fprintf(stderr, "pclust: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
    }
    if (status == PC_ERROR_ARGUMENT)
        fail_usage("%s", message);
    fail("%s%s", message, strstr(message, "(rank ") ? " (counting from 0 within the rank)" : "");
}
