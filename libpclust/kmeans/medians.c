/* A selection for every cluster and column at once. In each round, the ranks agree on the range of
 * the values that remain, add up a histogram of their weights, and keep the bin with the median.
 * Columns are taken a few at a time, which bounds the copy that is made of them. */
#include "kmeans/medians.h"

#include "parallel/exchange.h"
#include "parallel/statistics.h"

enum { BIN_BITS = 5, BINS = 1 << BIN_BITS, MOST_SWEEPS = 8, VALUES_PER_TASK = 1 << 13 };

/* What the ranks reduce by their minimum. NEXT is the least value dropped for being too large. */
enum { LEAST, MINUS_GREATEST, NEXT, EXTREMES };

/* One column of one cluster. */
struct selection {
    int64_t first; /* of this rank's remaining values */
    int64_t count;
    int64_t surplus[PC_MOST_LIMBS]; /* the weight dropped below, less that dropped above */
    bool split;                     /* exactly half of the weight lies above what remains */
};

struct selecting {
    pc_job *job;
    const pc_points *points;
    pc_fixed format;  /* of weights */
    int32_t *members; /* of the wanted clusters, by cluster */
    int64_t member_count;
    int64_t first_axis;
    int64_t axes;
    int round;
    double *values;  /* [axes][member_count] */
    int32_t *owners; /* the point that each belongs to, if there are weights */
    struct selection *selections;
    double (*extremes)[EXTREMES];
    int64_t *histograms; /* [selections][BINS][limbs] */
};

static int64_t axes_per_sweep(const pc_points *points)
{
    return pc_max(points->norm.dims / MOST_SWEEPS, 1);
}

int64_t pc_median_bytes(const pc_points *points)
{
    return 4 + axes_per_sweep(points) * (points->rows.weights ? 12 : 8);
}

/* Returns where each cluster's members start, and their end. */
static int64_t *list_members(struct selecting *selecting, const int32_t *labels, const bool *wanted,
                             int64_t clusters)
{
    const pc_rows *rows = &selecting->points->rows;
    int64_t *starts = pc_alloc_zero(selecting->job, clusters + 2, sizeof *starts);
    for (int64_t point = 0; point < rows->count; point++)
        starts[labels[point] + 2] += wanted[labels[point]] && pc_row_weight(rows, point) > 0;
    for (int64_t cluster = 0; cluster < clusters; cluster++)
        starts[cluster + 2] += starts[cluster + 1];
    selecting->member_count = starts[clusters + 1];
    selecting->members = pc_alloc(selecting->job, selecting->member_count, sizeof(int32_t));
    for (int32_t point = 0; point < rows->count; point++)
        if (wanted[labels[point]] && pc_row_weight(rows, point) > 0)
            selecting->members[starts[labels[point] + 1]++] = point;
    return starts;
}

static void copy_columns(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct selecting *selecting = context;
    for (int64_t member = first; member < end; member++) {
        const int32_t point = selecting->members[member];
        for (int64_t axis = 0; axis < selecting->axes; axis++) {
            const int64_t place = axis * selecting->member_count + member;
            selecting->values[place] =
                pc_point_coordinate(selecting->points, point, selecting->first_axis + axis);
            if (selecting->owners != NULL)
                selecting->owners[place] = point;
        }
    }
}

static void find_extremes(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct selecting *selecting = context;
    for (int64_t s = first; s < end; s++) {
        const double *values = selecting->values + selecting->selections[s].first;
        double least = INFINITY;
        double greatest = -INFINITY;
        for (int64_t i = 0; i < selecting->selections[s].count; i++) {
            least = pc_lesser(least, values[i]);
            greatest = pc_greater(greatest, values[i]);
        }
        selecting->extremes[s][LEAST] = least;
        selecting->extremes[s][MINUS_GREATEST] = -greatest;
    }
}

static bool is_open(const double *extremes)
{
    return extremes[LEAST] < -extremes[MINUS_GREATEST];
}

/* The first round's bins are equally wide, which suits most data. Later ones hold equally many
 * doubles, so that no data takes more than 64 / (BIN_BITS - 1) further rounds. */
struct binning {
    double least;
    double scale; /* 0 in the later rounds */
    int shift;
};

static struct binning binning_of(const struct selecting *selecting, const double *extremes)
{
    const double width = -extremes[MINUS_GREATEST] - extremes[LEAST];
    const uint64_t span =
        pc_ordered_bits(-extremes[MINUS_GREATEST]) - pc_ordered_bits(extremes[LEAST]);
    return (struct binning){extremes[LEAST],
                            selecting->round == 0 && width > 1e-300 ? (BINS - 0.5) / width : 0,
                            (int)pc_max(64 - __builtin_clzll(span) - BIN_BITS, 0)};
}

static inline int64_t bin_of(struct binning binning, double value)
{
    if (binning.scale > 0)
        return (int64_t)((value - binning.least) * binning.scale);
    return (int64_t)((pc_ordered_bits(value) - pc_ordered_bits(binning.least)) >> binning.shift);
}

static void fill_histograms(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct selecting *selecting = context;
    const int64_t limbs = selecting->format.limbs;
    for (int64_t s = first; s < end; s++) {
        const struct selection selection = selecting->selections[s];
        int64_t *histogram = selecting->histograms + s * BINS * limbs;
        memset(histogram, 0, (size_t)(BINS * limbs) * sizeof *histogram);
        if (!is_open(selecting->extremes[s]))
            continue;
        const struct binning binning = binning_of(selecting, selecting->extremes[s]);
        for (int64_t i = selection.first; i < selection.first + selection.count; i++) {
            const double weight =
                selecting->owners ? pc_row_weight(&selecting->points->rows, selecting->owners[i])
                                  : 1;
            pc_fixed_add(&selecting->format, weight,
                         histogram + bin_of(binning, selecting->values[i]) * limbs, 1);
        }
    }
}

/* The first bin through which at least half of the weight lies. */
static int64_t choose_bin(const pc_fixed *format, const int64_t *histogram,
                          struct selection *selection)
{
    int64_t balance[PC_MOST_LIMBS]; /* the weight through the bin, less that above it */
    for (int limb = 0; limb < format->limbs; limb++) {
        balance[limb] = selection->surplus[limb];
        for (int bin = 0; bin < BINS; bin++)
            balance[limb] -= histogram[bin * format->limbs + limb];
    }
    for (int64_t bin = 0;; bin++, histogram += format->limbs) {
        for (int limb = 0; limb < format->limbs; limb++) {
            selection->surplus[limb] = balance[limb] + histogram[limb];
            balance[limb] = selection->surplus[limb] + histogram[limb];
        }
        const double excess = pc_fixed_value(format, balance, 1).high;
        selection->split = excess == 0;
        if (excess >= 0 || bin == BINS - 1)
            return bin;
    }
}

static void keep_median_bins(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct selecting *selecting = context;
    for (int64_t s = first; s < end; s++) {
        if (!is_open(selecting->extremes[s]))
            continue;
        struct selection *selection = &selecting->selections[s];
        const struct binning binning = binning_of(selecting, selecting->extremes[s]);
        const int64_t chosen =
            choose_bin(&selecting->format,
                       selecting->histograms + s * BINS * selecting->format.limbs, selection);
        double next = selecting->extremes[s][NEXT];
        int64_t kept = selection->first;
        for (int64_t i = selection->first; i < selection->first + selection->count; i++) {
            const double value = selecting->values[i];
            const int64_t bin = bin_of(binning, value);
            next = pc_lesser(next, pc_from_bits(bin > chosen ? pc_bits(value) : pc_bits(INFINITY)));
            selecting->values[kept] = value;
            if (selecting->owners != NULL)
                selecting->owners[kept] = selecting->owners[i];
            kept += bin == chosen;
        }
        selection->count = kept - selection->first;
        selecting->extremes[s][NEXT] = next;
    }
}

static void select_medians(struct selecting *selecting, int64_t count)
{
    pc_job *job = selecting->job;
    const int64_t grain =
        VALUES_PER_TASK / (selecting->member_count * selecting->axes / count + BINS);
    for (selecting->round = 0;; selecting->round++) {
        pc_parallel(job, NULL, count, grain, find_extremes, selecting);
        pc_reduce_reals(job, PC_MIN, selecting->extremes[0], count * EXTREMES);
        bool any_open = false;
        for (int64_t s = 0; s < count; s++)
            any_open |= is_open(selecting->extremes[s]);
        if (!any_open)
            return;
        pc_parallel(job, NULL, count, grain, fill_histograms, selecting);
        pc_reduce(job, PC_SUM, selecting->histograms, count * BINS * selecting->format.limbs);
        pc_parallel(job, NULL, count, grain, keep_median_bins, selecting);
    }
}

static void sweep(struct selecting *selecting, const int64_t *starts, int64_t clusters,
                  double *medians)
{
    const int64_t axes = selecting->axes;
    pc_parallel(selecting->job, NULL, selecting->member_count, VALUES_PER_TASK / axes, copy_columns,
                selecting);
    for (int64_t s = 0; s < clusters * axes; s++) {
        const int64_t cluster = s / axes;
        selecting->selections[s] =
            (struct selection){.first = s % axes * selecting->member_count + starts[cluster],
                               .count = starts[cluster + 1] - starts[cluster]};
        selecting->extremes[s][NEXT] = INFINITY;
    }
    select_medians(selecting, clusters * axes);
    for (int64_t s = 0; s < clusters * axes; s++) {
        const double *extremes = selecting->extremes[s];
        medians[s / axes * selecting->points->norm.dims + selecting->first_axis + s % axes] =
            selecting->selections[s].split ? (extremes[LEAST] + extremes[NEXT]) / 2
                                           : extremes[LEAST];
    }
}

double *pc_medians(pc_job *job, const pc_points *points, const pc_survey *survey,
                   const int32_t *labels, const bool *wanted, int64_t clusters)
{
    const int64_t dims = points->norm.dims;
    const int64_t axes = axes_per_sweep(points);
    struct selecting selecting = {.job = job, .points = points, .format = pc_weight_format(survey)};
    int64_t *starts = list_members(&selecting, labels, wanted, clusters);
    selecting.values = pc_alloc(job, axes * selecting.member_count, sizeof(double));
    if (points->rows.weights != NULL)
        selecting.owners = pc_alloc(job, axes * selecting.member_count, sizeof(int32_t));
    selecting.selections = pc_alloc(job, clusters * axes, sizeof *selecting.selections);
    selecting.extremes = pc_alloc(job, clusters * axes, sizeof *selecting.extremes);
    selecting.histograms =
        pc_alloc(job, clusters * axes * BINS * selecting.format.limbs, sizeof(int64_t));

    double *medians = pc_alloc(job, clusters * dims, sizeof *medians);
    for (; selecting.first_axis < dims; selecting.first_axis += axes) {
        selecting.axes = pc_min(axes, dims - selecting.first_axis);
        sweep(&selecting, starts, clusters, medians);
    }
    pc_free(job, selecting.histograms);
    pc_free(job, selecting.extremes);
    pc_free(job, selecting.selections);
    pc_free(job, selecting.owners);
    pc_free(job, selecting.values);
    pc_free(job, selecting.members);
    pc_free(job, starts);
    return medians;
}
