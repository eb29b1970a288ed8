/* pclust hierarchy */
#include "base/exchange.h"
#include "base/memory.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/newick.h"
#include "output/summary.h"
#include "run.h"

#define NEWICK_FILE "tree.nwk"

static pc_hierarchy_options options;
static bool newick;

/* In the order of pc_linkage. */
static const char *const linkages[] = {"single", "complete", "average", "weighted",
                                       "ward",   "centroid", "median",  NULL};

static const struct setting_group hierarchy_settings = {
    "Hierarchy",
    (const struct setting[]){
        {"linkage", "NAME", "the distance between clusters", .choice = &options.linkage,
         .choices = linkages, .required = true},
        {"clusters", "K", "cut the tree into K clusters", .integer = &options.clusters,
         .minimum = 1},
        {"height", "H", "or keep the merges up to this height", .real = &options.height},
        {"top-similarity", "X", "a similarity s is the distance X - s (default: the largest s)",
         .real = &options.top_similarity},
        {"newick", NULL, "also write the tree as " NEWICK_FILE, .flag = &newick},
        {0},
    },
};

static void set_defaults(void)
{
    options = pc_hierarchy_defaults();
}

static void write_table(const pc_result *tree)
{
    int64_t merges = pc_result_merges(tree);
    int64_t count = share_length(merges);
    double *rows = allocate(count, 4 * sizeof *rows);
    REQUIRE(pc_hierarchy_table(tree, share_start(merges, process_rank()), count, rows));
    array_write(&(struct array){.name = "linkage", .reals = rows, .rows = count, .columns = 4});
    release(rows);
}

static void write_order(const pc_result *tree)
{
    int64_t leaves = pc_result_leaves(tree);
    int64_t count = share_length(leaves);
    int64_t *rows = allocate(count, sizeof *rows);
    REQUIRE(pc_hierarchy_leaf_order(tree, share_start(leaves, process_rank()), count, rows));
    array_write(&(struct array){.name = "order", .integers = rows, .rows = count});
    release(rows);
}

static void report(const struct input *input, const pc_result *tree)
{
    summary_text("linkage", linkages[options.linkage]);
    summary_integer("leaves", pc_result_leaves(tree));
    if (pc_result_clusters(tree) > 0)
        run_report_labels(input, pc_result_labels(tree), pc_result_clusters(tree));
    else if (input->classes)
        summary_note("--truth is compared with a cut only: give --clusters or --height.");
    if (!folder_is_wanted())
        return;
    write_table(tree);
    write_order(tree);
    if (newick)
        newick_write(NEWICK_FILE, tree, input);
}

static void run(const char *path)
{
    options_exclude(LIST("clusters", "height"));
    if (newick && !folder_is_wanted())
        fail_usage("--newick needs --out");
    struct input input = input_load(run_comm(), path, NULL, 0);

    pc_result *tree = NULL;
    run_begin_solve();
    pc_status status = pc_hierarchy_solve(input.dataset, &options, &tree);
    run_end_solve(status, tree);
    report(&input, tree);
}

const struct command hierarchy_command = {
    .name = "hierarchy",
    .purpose = "Merge the closest clusters until one is left, and cut that tree",
    .operand = "DATA",
    .example = "mpirun -n 2 pclust hierarchy flowers.csv --linkage ward --clusters 3 --out results",
    .outputs = LIST("linkage", "order", "labels", NEWICK_FILE),
    .groups = {&hierarchy_settings, &table_settings, &point_settings, &matrix_settings,
               &weight_settings, &truth_settings, &output_settings, &run_settings, &solve_settings},
    .set_defaults = set_defaults,
    .run = run,
};
