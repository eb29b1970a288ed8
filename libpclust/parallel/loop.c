/* The library's one parallel loop, and progress reports. */
#include <omp.h>
#include <sched.h>

#include "parallel/unwind.h"

enum { MOST_YIELDS = 20000 };

static const double report_interval = 0.1; /* seconds */

void pc_progress_report(pc_job *job, const char *phase, int64_t done, int64_t total,
                        double objective)
{
    const pc_comm *comm = job->comm;
    if (comm->progress == NULL)
        return;
    const pc_progress progress = {sizeof progress, phase, done, total, objective};
    (void)fesetenv(&job->host_mode);
    const pc_progress_answer answer = comm->progress(&progress, comm->progress_context);
    (void)fegetenv(&job->host_mode);
    (void)fesetenv(FE_DFL_ENV);
    job->reported_at = omp_get_wtime();
    if (answer == PC_PROGRESS_CANCEL)
        pc_fail(job, PC_CANCELLED, "the progress callback on rank %d cancelled %s", job->rank,
                job->call);
    if (answer == PC_PROGRESS_STOP)
        job->stop_wanted = true;
}

struct loop {
    const char *phase;
    int64_t count;
    int64_t grain;
    pc_task task;
    void *context;
    _Atomic int64_t next;
    atomic_bool failed;
    atomic_int finished; /* workers */
};

struct turn {
    struct loop *loop;
    int64_t first;
    int worker;
};

static void take_turn(pc_job *job, void *argument)
{
    const struct turn *turn = argument;
    const struct loop *loop = turn->loop;
    /* Worker 0 is the calling thread, the only one that may call the host. */
    if (turn->worker == 0 && loop->phase != NULL && job->comm->progress != NULL &&
        omp_get_wtime() - job->reported_at > report_interval)
        pc_progress_report(job, loop->phase, turn->first, loop->count, NAN);
    loop->task(loop->context, turn->first, pc_min(turn->first + loop->grain, loop->count),
               turn->worker);
}

static void work(pc_job *job, struct loop *loop, int worker)
{
    while (!atomic_load(&loop->failed)) {
        struct turn turn = {loop, atomic_fetch_add(&loop->next, loop->grain), worker};
        if (turn.first >= loop->count)
            return;
        if (!pc_attempt(take_turn, job, &turn, turn.first))
            atomic_store(&loop->failed, true);
    }
}

/* OpenMP's own barrier spins for milliseconds, which starves a teammate that shares the core. */
static void wait_for_the_team(struct loop *loop)
{
    const int team = omp_get_num_threads();
    atomic_fetch_add(&loop->finished, 1);
    for (int turn = 0; turn < MOST_YIELDS && atomic_load(&loop->finished) < team; turn++)
        sched_yield();
}

void pc_parallel(pc_job *job, const char *phase, int64_t count, int64_t grain, pc_task task,
                 void *context)
{
    struct loop loop = {phase, count, pc_max(grain, 1), task, context, 0, false, 0};
    if (job->threads == 1 || count <= loop.grain) {
        work(job, &loop, 0);
    } else {
        /* A thread that starts here inherits this mode, and later works for the host too. */
        (void)fesetenv(&job->host_mode);
#pragma omp parallel num_threads(job->threads)
        {
            /* A pooled worker keeps whatever mode the host last gave it. */
            fenv_t mode;
            (void)fegetenv(&mode);
            (void)fesetenv(FE_DFL_ENV);
            work(job, &loop, omp_get_thread_num());
            (void)fesetenv(&mode);
            wait_for_the_team(&loop);
        }
        (void)fesetenv(FE_DFL_ENV);
    }
    if (atomic_load(&loop.failed))
        pc_unwind();
}

static void do_nothing(void *context, int64_t first, int64_t end, int worker)
{
    (void)context;
    (void)first;
    (void)end;
    (void)worker;
}

void pc_start_threads(pc_job *job, int threads)
{
    job->threads = threads;
    pc_parallel(job, NULL, threads, 1, do_nothing, NULL);
}
