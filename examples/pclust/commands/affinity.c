/* pclust affinity */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "cli/suggest.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/summary.h"
#include "run.h"

static pc_affinity_options options;
static const char *preference;
static bool fixed_damping;
static int64_t neighbor_count;
static struct row_values preferences = {.option = "preferences", .kind = COLUMN_NUMBERS};

static const struct setting_group affinity_settings = {
    "Affinity propagation",
    (const struct setting[]){
        {"preference", "X|median|mean",
         "what a point gains by being an exemplar; higher gives more clusters (default: the "
         "median similarity)",
         .text = &preference},
        {"preference-quantile", "Q", "or this quantile of the similarities, from 0 to 1",
         .real = &options.preference_quantile},
        {"preferences", "COLUMN|FILE", "or one for each point; -inf is never an exemplar",
         .text = &preferences.source},
        {"clusters", "K", "or search for the preference that gives K clusters",
         .integer = &options.clusters, .minimum = 1},
        {"neighbors", "K",
         "relate each point only to its K nearest, which suits millions of points",
         .integer = &neighbor_count, .minimum = 1},
        {"damping", "X", "from 0.5 to below 1", .real = &options.damping},
        {"fixed-damping", NULL, "do not raise the damping when the messages oscillate",
         .flag = &fixed_damping},
        {"max-iterations", "N", "give up after this many", .integer = &options.max_iterations,
         .minimum = 1},
        {"stable-iterations", "N", "converged once the exemplars stand for this many",
         .integer = &options.stable_iterations, .minimum = 1},
        {0},
    },
};

static void set_defaults(void)
{
    options = pc_affinity_defaults();
}

static void choose_preference(void)
{
    options_exclude(LIST("preference", "preference-quantile", "preferences", "clusters"));
    if (!preference || strcmp(preference, "median") == 0)
        return;
    if (strcmp(preference, "mean") == 0)
        options.preference_rule = PC_PREFERENCE_MEAN;
    else if (!parse_real(preference, &options.preference))
        fail_usage("--preference takes a number, median or mean, not '%s'%s", preference,
                   suggest(preference, "", LIST("median", "mean")));
}

/* Each rank writes the exemplars among its own rows, because it has their names. */
static void write_exemplars(const struct input *input, const pc_result *result)
{
    const int64_t *exemplars = pc_result_exemplars(result);
    int64_t clusters = pc_result_clusters(result);
    int64_t *own = allocate(clusters, sizeof *own);
    char **names = input->names ? allocate(clusters, sizeof *names) : NULL;
    int64_t count = 0;
    for (int64_t cluster = 0; cluster < clusters; cluster++) {
        int64_t row = exemplars[cluster] - input->table->first_row;
        if (row < 0 || row >= input->table->rows)
            continue;
        if (names)
            names[count] = input->names[row];
        own[count++] = exemplars[cluster];
    }
    array_write(
        &(struct array){.name = "exemplars", .integers = own, .rows = count, .row_names = names});
}

static void report(const struct input *input, const pc_result *result)
{
    int64_t clusters = pc_result_clusters(result);
    run_report_labels(input, pc_result_labels(result), clusters);
    write_exemplars(input, result);
    run_report_iterations(result);
    summary_real("preference", pc_result_preference(result));
    summary_real("damping", pc_result_damping(result));
    summary_real("net_similarity", pc_result_net_similarity(result));
    if (pc_result_damping(result) > options.damping)
        summary_note(text_format("The messages oscillated, so the damping was raised from %g.",
                                 options.damping));
    if (options.clusters > 0 && clusters != options.clusters)
        summary_note(text_format("The search found no preference that gives %" PRId64
                                 " clusters; this is the nearest count.",
                                 options.clusters));
}

static void destroy_graph(void *graph)
{
    pc_dataset_destroy(graph);
}

static pc_dataset *neighbor_graph(const pc_dataset *points)
{
    pc_neighbors_options search = pc_neighbors_defaults();
    search.k = neighbor_count;
    pc_result *neighbors = NULL;
    pc_dataset *graph = NULL;
    run_begin_solve();
    pc_status status = pc_neighbors_solve(points, NULL, &search, &neighbors);
    if (status == PC_OK)
        status = pc_neighbors_graph(points, neighbors, &graph);
    pc_result_destroy(neighbors);
    at_finish(destroy_graph, graph);
    run_end_solve(status, NULL);
    return graph;
}

static void run(const char *path)
{
    choose_preference();
    options_exclude(LIST("similarities", "distances", "neighbors"));
    struct input input = input_load(run_comm(), path, &preferences, 1);
    options.preferences = preferences.values;
    options.adapt_damping = !fixed_damping;
    options.seed = run_seed();

    const pc_dataset *data = neighbor_count > 0 ? neighbor_graph(input.dataset) : input.dataset;
    pc_result *result = NULL;
    run_begin_solve();
    pc_status status = pc_affinity_solve(data, &options, &result);
    run_end_solve(status, result);
    report(&input, result);
}

const struct command affinity_command = {
    .name = "affinity",
    .purpose = "Choose exemplars, and their number, by affinity propagation",
    .operand = "DATA",
    .example = "mpirun -n 2 pclust affinity flowers.csv --truth species --out results",
    .outputs = LIST("labels", "exemplars"),
    .groups = {&affinity_settings, &table_settings, &point_settings, &matrix_settings,
               &weight_settings, &truth_settings, &output_settings, &run_settings, &solve_settings},
    .set_defaults = set_defaults,
    .run = run,
};
