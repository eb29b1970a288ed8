/* pclust friends */
#include "base/exchange.h"
#include "base/memory.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/summary.h"
#include "run.h"

static pc_friends_options options;

static const struct setting_group friends_settings = {
    "Friends-of-friends",
    (const struct setting[]){
        {"linking-length", "L", "points up to this far apart are in one group",
         .real = &options.linking_length, .required = true},
        {"least-size", "N", "members of smaller groups get the label -1",
         .integer = &options.least_size, .minimum = 1},
        {0},
    },
};

static void set_defaults(void)
{
    options = pc_friends_defaults();
}

static void summarize_sizes(const int64_t *sizes, int64_t count)
{
    int64_t members = 0;
    int64_t largest = 0;
    for (int64_t group = 0; group < count; group++) {
        members += sizes[group];
        largest = sizes[group] > largest ? sizes[group] : largest;
    }
    summary_integer("members", reduce_over_ranks(members, MPI_SUM));
    summary_integer("largest_group", reduce_over_ranks(largest, MPI_MAX));
}

static void report(const struct input *input, const pc_result *result)
{
    int64_t groups = pc_result_clusters(result);
    run_report_labels(input, pc_result_labels(result), groups);

    int64_t dims = input->table->feature_count;
    int64_t count = share_length(groups);
    int64_t *sizes = allocate(count, sizeof *sizes);
    double *weights = allocate(count, sizeof *weights);
    double *centers = allocate(count * dims, sizeof *centers);
    REQUIRE(pc_friends_groups(result, share_start(groups, process_rank()), count, sizes, weights,
                              centers));
    summarize_sizes(sizes, count);
    array_write(&(struct array){.name = "sizes", .integers = sizes, .rows = count});
    array_write(&(struct array){.name = "weights", .reals = weights, .rows = count});
    array_write(
        &(struct array){.name = "centers", .reals = centers, .rows = count, .columns = dims});
}

static void run(const char *path)
{
    struct input input = input_load(run_comm(), path, NULL, 0);
    pc_result *result = NULL;
    run_begin_solve();
    pc_status status = pc_friends_solve(input.dataset, &options, &result);
    run_end_solve(status, result);
    report(&input, result);
}

const struct command friends_command = {
    .name = "friends",
    .purpose = "Find the groups that chains of short links connect (friends-of-friends)",
    .operand = "DATA",
    .example = "mpirun -n 2 pclust friends particles.npy --linking-length 0.2 --least-size 20 "
               "--out halos",
    .outputs = LIST("labels", "sizes", "weights", "centers"),
    .groups = {&friends_settings, &table_settings, &point_settings, &weight_settings,
               &truth_settings, &output_settings, &run_settings, &solve_settings},
    .set_defaults = set_defaults,
    .run = run,
};
