#include "affinity/preference.h"

#include "affinity/exemplars.h"
#include "base/random.h"
#include "parallel/exchange.h"
#include "parallel/statistics.h"

enum { MOST_ROWS_FOR_ALL_PAIRS = 2048, SAMPLED_PAIRS = 1 << 20, STEP = 256 };

struct sampling {
    const pc_problem *problem;
    uint64_t seed;
    int32_t *members; /* those whose points are this rank's own */
    int64_t partners; /* for each */
    double *costs;
};

static void sample_rows(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct sampling *sampling = context;
    const pc_problem *problem = sampling->problem;
    const int64_t others = problem->member_count - 1;
    for (int64_t row = first; row < end; row++) {
        const int64_t member = sampling->members[row];
        for (int64_t done = 0; done < sampling->partners; done += STEP) {
            const int64_t count = pc_min(STEP, sampling->partners - done);
            int32_t partners[STEP];
            for (int64_t i = 0; i < count; i++) {
                int64_t partner = done + i;
                if (sampling->partners < others)
                    partner = (int64_t)(pc_random_unit(sampling->seed, PC_RANDOM_PAIR_SAMPLE,
                                                       member, partner) *
                                        (double)others);
                partners[i] = problem->members[partner + (partner >= member)];
            }
            problem->source->costs(problem, problem->members[member], partners, count,
                                   sampling->costs + row * sampling->partners + done);
        }
    }
}

static double *sample_costs(pc_job *job, const pc_problem *problem, uint64_t seed, int64_t *count)
{
    const int64_t members = problem->member_count;
    struct sampling sampling = {problem, seed, pc_alloc(job, members, sizeof(int32_t)), members - 1,
                                NULL};
    if (members > MOST_ROWS_FOR_ALL_PAIRS)
        sampling.partners = pc_divide_up(SAMPLED_PAIRS, members);
    bool *is_own = pc_alloc_zero(job, problem->size, sizeof *is_own);
    for (int64_t row = 0; row < problem->own_count; row++)
        is_own[problem->own[row]] = true;
    int64_t rows = 0;
    for (int32_t member = 0; member < members; member++)
        if (is_own[problem->members[member]])
            sampling.members[rows++] = member;

    *count = rows * sampling.partners;
    sampling.costs = pc_alloc(job, *count, sizeof(double));
    pc_parallel(job, "sampling similarities", rows, 8192 / (sampling.partners + 1), sample_rows,
                &sampling);
    pc_free(job, is_own);
    pc_free(job, sampling.members);
    return sampling.costs;
}

static double *stored_costs(pc_job *job, const pc_problem *problem, int64_t *count)
{
    const pc_matrix *matrix = &problem->matrix;
    int64_t room = 0;
    for (int64_t row = 0; row < matrix->rows.count; row++)
        room += pc_matrix_row_limit(matrix, row);
    double *costs = pc_alloc(job, room, sizeof *costs);
    *count = 0;
    for (int64_t row = 0; row < problem->own_count; row++) {
        int64_t length = 0;
        const pc_entry *entries = pc_matrix_row(matrix, problem->own[row] - matrix->first_column,
                                                problem->row_scratch, &length);
        for (int64_t i = 0; i < length; i++)
            if (problem->weights[entries[i].id] > 0)
                costs[(*count)++] = entries[i].key;
    }
    return costs;
}

double pc_similarity_quantile(pc_job *job, const pc_problem *problem, double fraction,
                              uint64_t seed)
{
    int64_t count = 0;
    double *values = problem->matrix.sparse ? stored_costs(job, problem, &count)
                                            : sample_costs(job, problem, seed, &count);
    int64_t finite = 0;
    for (int64_t i = 0; i < count; i++) {
        const double similarity = -problem->unit * values[i];
        values[finite] = similarity;
        finite += similarity > -INFINITY;
    }
    const double quantile = pc_quantile(job, values, finite, fraction);
    pc_free(job, values);
    return isnan(quantile) ? 0 : quantile;
}

double pc_similarity_mean(pc_job *job, const pc_problem *problem)
{
    const pc_clustering whole = pc_clustering_whole(job, problem);
    const bool has_copies = problem->member_count > problem->id_order_count;
    const pc_column_sums sums = problem->source->sum_columns(job, problem, &whole, problem->copies,
                                                             (double)problem->member_count);
    double total = 0;
    double pairs = 0;
    for (int64_t i = 0; i < problem->id_order_count; i++) {
        const int32_t point = problem->id_order[i];
        /* Only points have copies, and all points are related. */
        const int64_t related = has_copies ? problem->member_count - 1 : sums.counts[point];
        total += problem->copies[point] * sums.costs[point];
        pairs += problem->copies[point] * (double)related;
    }
    pc_free(job, sums.costs);
    pc_free(job, sums.counts);
    pc_clustering_free(job, &whole);
    return pairs > 0 ? 0 - problem->unit * total / pairs : 0;
}

const double *pc_check_preferences(pc_job *job, const pc_description *data, const double *given)
{
    static const double unread = 0;
    if (!pc_reduce_one(job, PC_MAX, given != NULL))
        return NULL;
    pc_demand_per_row(job, data, "preferences", true, given);
    for (int64_t place = 0; given != NULL && place < data->count; place++) {
        if (data->masked != NULL && data->masked[place])
            continue;
        if (!(fabs(given[place]) <= PC_LARGEST_PREFERENCE || given[place] == -INFINITY))
            pc_fail(job, PC_ERROR_DATA, "row %" PRId64 " (rank %d) has the preference %g", place,
                    job->rank, given[place]);
    }
    return given ? given : &unread;
}

/* A preference this far below the highest loses more than all similarities together could make
 * up, so raising it to there changes nothing, and spares the column sums its range. */
static double lowest_useful_preference(pc_job *job, const pc_problem *problem)
{
    double highest = -INFINITY;
    for (int64_t i = 0; i < problem->id_order_count; i++)
        highest = pc_greater(highest, problem->preferences[problem->id_order[i]]);
    if (highest == -INFINITY)
        pc_fail(job, PC_ERROR_DATA, "every preference is -infinity, so nothing can be an exemplar");
    const double at_stake = (double)problem->size * problem->heaviest * problem->span;
    const double gap = 16 * (at_stake + fabs(highest));
    return pc_greater(highest - (gap > 0 ? gap : 1), -2 * PC_LARGEST_PREFERENCE);
}

double *pc_spread_preference(pc_job *job, const pc_problem *problem, double common)
{
    const double *given = problem->preferences;
    const double lowest = given ? lowest_useful_preference(job, problem) : 0;
    double *preferences = pc_alloc(job, problem->size, sizeof *preferences);
    for (int64_t point = 0; point < problem->size; point++)
        preferences[point] = given ? pc_greater(given[point], lowest) : common;
    return preferences;
}

double *pc_break_symmetry(pc_job *job, const pc_neighbor_lists *lists, const double *preferences,
                          uint64_t seed)
{
    const pc_problem *problem = lists->problem;
    double *nudged = pc_alloc(job, problem->size, sizeof *nudged);
    for (int64_t point = 0; point < problem->size; point++) {
        const double best = lists->best_similarities[point];
        /* Not by a far point's best similarity, which would swamp its preference. */
        const double scale = best > preferences[point]
                                 ? pc_greater(fabs(preferences[point]), fabs(best))
                                 : fabs(preferences[point]);
        nudged[point] = preferences[point] -
                        1e-12 * (scale > 0 ? scale : 1e-100) *
                            pc_random_unit(seed, PC_RANDOM_SYMMETRY, problem->ids[point], 0);
    }
    return nudged;
}
