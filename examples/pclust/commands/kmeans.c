/* pclust kmeans */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/process.h"
#include "cli/suggest.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/summary.h"
#include "run.h"

static pc_kmeans_options options;
static const char *start;
static bool silhouette;
static int64_t silhouette_sample = 10000;
static bool davies_bouldin;

static const char *const start_names[] = {[PC_START_PARALLEL] = "parallel",
                                          [PC_START_GREEDY] = "kmeans++",
                                          [PC_START_RANDOM] = "random",
                                          NULL};

static const char *const ending_names[] = {[PC_ENDED_STABLE] = "stable",
                                           [PC_ENDED_ITERATION_LIMIT] = "max-iterations",
                                           [PC_ENDED_BY_HOST] = "time-limit",
                                           [PC_ENDED_FEW_REASSIGNED] = "reassigned",
                                           [PC_ENDED_SMALL_MOVEMENT] = "tolerance"};

static const struct setting_group kmeans_settings = {
    "k-means",
    (const struct setting[]){
        {"clusters", "K", "how many; a file of centres gives this too",
         .integer = &options.clusters, .minimum = 1},
        {"init", "FILE|NAME",
         "start from the centres in a file, or by parallel (k-means||, the default), kmeans++ or "
         "random",
         .text = &start},
        {"restarts", "N", "keep the best of this many runs", .integer = &options.restarts,
         .minimum = 1},
        {"max-iterations", "N", "stop after this many; 0 only assigns the points to the start",
         .integer = &options.max_iterations},
        {"tolerance", "X",
         "stop once the centres' squared movements add up to this share of the columns' mean "
         "variance; 0 is never",
         .real = &options.tolerance},
        {"reassigned", "FRACTION", "stop once less than this share of the points changes cluster",
         .real = &options.reassigned_fraction},
        {"silhouette", NULL, "report the mean silhouette; higher is better", .flag = &silhouette},
        {"silhouette-sample", "N", "take it from a sample of this size",
         .integer = &silhouette_sample, .minimum = 2},
        {"davies-bouldin", NULL, "report the Davies-Bouldin index; lower is better",
         .flag = &davies_bouldin},
        {0},
    },
};

static void set_defaults(void)
{
    options = pc_kmeans_defaults();
}

/* Returns whether --init names a file, and otherwise sets the start that it names. */
static bool choose_start(void)
{
    for (int64_t i = 0; start && start_names[i]; i++) {
        if (strcmp(start, start_names[i]) == 0) {
            options.start = i;
            start = NULL;
        }
    }
    if (!start && !option_given("clusters"))
        fail_usage("kmeans needs --clusters, or a file of centres as --init");
    if (start && !strpbrk(start, "./") && access(start, F_OK) != 0)
        fail_usage("--init takes a file, %s, not '%s'%s", list_in_words(start_names, "or"), start,
                   suggest(start, "", start_names));
    if (start && options.restarts > 1)
        fail_usage("--restarts has nothing to vary when --init is a file");
    return start != NULL;
}

static void load_centers(const struct input *input)
{
    int64_t count = 0;
    options.centers = input_load_replicated(start, input, &count);
    if (option_given("clusters") && options.clusters != count)
        fail("%s holds %" PRId64 " centres, but --clusters is %" PRId64, start, count,
             options.clusters);
    options.clusters = count;
}

static void report_scores(const struct input *input, const int64_t *labels)
{
    double score = NAN;
    if (silhouette || option_given("silhouette-sample")) {
        REQUIRE(
            pc_quality_silhouette(input->dataset, labels, silhouette_sample, run_seed(), &score));
        summary_real("silhouette", score);
    }
    if (davies_bouldin) {
        REQUIRE(pc_quality_davies_bouldin(input->dataset, labels, &score));
        summary_real("davies_bouldin", score);
    }
}

static void report(const struct input *input, const pc_result *result)
{
    int64_t in_use = pc_result_clusters_in_use(result);
    run_report_labels(input, pc_result_labels(result), in_use);
    array_write(&(struct array){.name = "centers",
                                .reals = pc_result_centers(result),
                                .rows = options.clusters,
                                .columns = input->table->feature_count,
                                .replicated = true});
    if (options.max_iterations > 0) {
        run_report_iterations(result);
        summary_text("ended_by", ending_names[pc_result_ending(result)]);
    }
    summary_real("inertia", pc_result_inertia(result));
    report_scores(input, pc_result_labels(result));
    if (in_use < options.clusters)
        summary_note(text_format("Only %" PRId64 " of the %" PRId64 " clusters hold a point.",
                                 in_use, options.clusters));
}

static void run(const char *path)
{
    bool from_file = choose_start();
    struct input input = input_load(run_comm(), path, NULL, 0);
    if (from_file)
        load_centers(&input);
    options.seed = run_seed();

    pc_result *result = NULL;
    run_begin_solve();
    pc_status status = pc_kmeans_solve(input.dataset, &options, &result);
    run_end_solve(status, result);
    report(&input, result);
}

const struct command kmeans_command = {
    .name = "kmeans",
    .purpose = "Find K centres by k-means",
    .operand = "DATA",
    .example = "mpirun -n 2 pclust kmeans flowers.csv --clusters 3 --truth species --out results",
    .outputs = LIST("labels", "centers"),
    .groups = {&kmeans_settings, &table_settings, &point_settings, &weight_settings,
               &truth_settings, &output_settings, &run_settings, &solve_settings},
    .set_defaults = set_defaults,
    .run = run,
};
