#include "run.h"

#include <math.h>

#include "base/process.h"
#include "base/progress.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/resources.h"
#include "output/summary.h"

static int64_t seed;
static bool quiet;
static int64_t threads;
static int64_t memory_budget;
static double time_limit = NAN;

static pc_comm *comm;
static double solve_start = NAN; /* NaN outside the solve */
static double solve_seconds;

const struct setting_group run_settings = {
    "Run",
    (const struct setting[]){
        {"seed", "N", "decides all that is random", .integer = &seed},
        {"quiet", NULL, "print neither progress nor the summary", .flag = &quiet},
        {0},
    },
};

const struct setting_group solve_settings = {
    "Resources",
    (const struct setting[]){
        {"threads", "N", "threads on each rank (default: its share of the cores)",
         .integer = &threads, .minimum = 1},
        {"memory", "SIZE", "the most that the solve may hold on each rank, such as 4G",
         .bytes = &memory_budget},
        {"time-limit", "SECONDS", "stop the solve after this long, and keep its result so far",
         .real = &time_limit},
        {0},
    },
};

static pc_progress_answer on_progress(const pc_progress *progress, void *context)
{
    (void)context;
    progress_show(progress->phase, progress->done, progress->total, progress->objective);
    bool is_late = MPI_Wtime() - solve_start > time_limit;
    return is_late ? PC_PROGRESS_STOP : PC_PROGRESS_CONTINUE;
}

static void destroy_comm(void *subject)
{
    pc_comm_destroy(subject);
}

static void destroy_result(void *subject)
{
    pc_result_destroy(subject);
}

void run_start(const struct command *command)
{
    if (time_limit <= 0)
        fail_usage("--time-limit takes a number of seconds above 0, not %g", time_limit);
    if (!quiet)
        progress_enable();
    summary_start(command->name);
    folder_start(command);

    REQUIRE(pc_comm_create(MPI_COMM_WORLD, &comm));
    at_finish(destroy_comm, comm);
    REQUIRE(pc_comm_set_threads(comm, threads));
    REQUIRE(pc_comm_set_memory_budget(comm, memory_budget));
    pc_comm_set_progress(comm, on_progress, NULL);
}

void run_finish(void)
{
    summary_real("solve_seconds", solve_seconds);
    resources_report(comm);
    folder_commit();
    progress_clear();
    if (!quiet)
        summary_print();
    finish();
}

pc_comm *run_comm(void)
{
    return comm;
}

void run_set_default_seed(int64_t value)
{
    seed = value;
}

uint64_t run_seed(void)
{
    return (uint64_t)seed;
}

void run_begin_solve(void)
{
    folder_check_targets();
    agree(); /* also the barrier before the clock starts */
    solve_start = MPI_Wtime();
}

void run_end_solve(pc_status status, pc_result *result)
{
    solve_seconds += MPI_Wtime() - solve_start;
    solve_start = NAN;
    at_finish(destroy_result, result);
    require_success(status);
}

void run_report_labels(const struct input *input, const int64_t *labels, int64_t clusters)
{
    int64_t rows = input->table->rows;
    array_write(&(struct array){
        .name = "labels", .integers = labels, .rows = rows, .row_names = input->names});
    summary_integer("clusters", clusters);
    if (!input->classes)
        return;
    double entropy = NAN;
    double purity = NAN;
    double adjusted_rand = NAN;
    REQUIRE(
        pc_quality_compare(comm, labels, input->classes, rows, &entropy, &purity, &adjusted_rand));
    summary_real("entropy", entropy);
    summary_real("purity", purity);
    summary_real("adjusted_rand", adjusted_rand);
}

void run_report_iterations(const pc_result *result)
{
    summary_integer("iterations", pc_result_iterations(result));
    summary_flag("converged", pc_result_converged(result));
    if (pc_result_ending(result) == PC_ENDED_ITERATION_LIMIT)
        summary_note("The solve did not converge; a higher --max-iterations may help.");
    if (pc_result_ending(result) == PC_ENDED_BY_HOST)
        summary_note("The solve stopped at its --time-limit, before it converged.");
}
