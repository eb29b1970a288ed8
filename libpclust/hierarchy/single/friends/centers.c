/* The groups' weights and centres, from exact sums that followers send to their leaders.
 *
 * A mean along a periodic axis needs the group in one piece. The members mark which of 64 bins they
 * occupy, which no order or layout changes, and those beyond the widest gap move down a period. */
#include "hierarchy/single/friends/groups.h"

enum { BINS = 64, GRAIN = 1 << 8, PREFETCH_AHEAD = 8 };

struct describing {
    const pc_groups *groups;
    const pc_points *points;
    const pc_space *space;
    pc_fixed format;
    pc_fixed weight_format;
    int64_t length;    /* of a part's sums: the weight's limbs, then the coordinates' */
    uint64_t *bins;    /* for each part and axis; NULL without a box */
    int64_t *sums;     /* of each follower: first this rank's, then those that arrived */
    int32_t *arrivals; /* for each part, the first of its followers' sums, or -1 */
    int32_t *next_arrivals;
    double *descriptions;
    struct scratch {
        double *point;
        int64_t *cuts;
        int64_t *sums;
    } * scratch; /* for each worker */
};

/* 0 along an axis that is not periodic. */
static int64_t bin_of(double coordinate, double period)
{
    return pc_min((int64_t)(coordinate / period * BINS), BINS - 1);
}

/* The first bin past the widest gap, or BINS if that gap is the one across the box's faces. */
static int64_t cut_of(uint64_t bins)
{
    int64_t last = BINS - 1 - __builtin_clzll(bins);
    int64_t widest = __builtin_ctzll(bins) + BINS - last;
    int64_t cut = BINS;
    for (last = __builtin_ctzll(bins); bins != 0; bins &= bins - 1) {
        const int64_t bin = __builtin_ctzll(bins);
        cut = bin - last > widest ? bin : cut;
        widest = pc_max(bin - last, widest);
        last = bin;
    }
    return cut;
}

static void load_member(const struct describing *describing, int64_t place, double *point)
{
    const pc_groups *groups = describing->groups;
    if (place + PREFETCH_AHEAD < groups->starts[groups->part_count])
        pc_point_prefetch(describing->points, groups->members[place + PREFETCH_AHEAD]);
    pc_point_copy(describing->points, groups->members[place], point);
}

static void mark_bins(void *context, int64_t first, int64_t end, int worker)
{
    const struct describing *describing = context;
    const pc_norm *norm = &describing->points->norm;
    const int32_t *starts = describing->groups->starts;
    double *point = describing->scratch[worker].point;
    for (int64_t part = first; part < end; part++) {
        uint64_t *bins = describing->bins + part * norm->dims;
        memset(bins, 0, (size_t)norm->dims * sizeof *bins);
        for (int64_t place = starts[part]; place < starts[part + 1]; place++) {
            load_member(describing, place, point);
            for (int64_t axis = 0; axis < norm->dims; axis++)
                bins[axis] |= (uint64_t)1 << bin_of(point[axis], norm->box[axis]);
        }
    }
}

/* Collective. Gives each part the bins of its whole group. */
static void find_bins(pc_job *job, struct describing *describing)
{
    const pc_following *following = &describing->groups->following;
    const int64_t dims = describing->points->norm.dims;
    const size_t size = (size_t)dims * sizeof(uint64_t);
    describing->bins = pc_alloc(job, describing->groups->part_count, size);
    pc_parallel(job, NULL, describing->groups->part_count, GRAIN, mark_bins, describing);
    uint64_t *arrived = pc_following_send(job, following, describing->bins, size);
    for (int64_t i = 0; i < following->route.received; i++)
        for (int64_t axis = 0; axis < dims; axis++)
            describing->bins[following->leaders[i] * dims + axis] |= arrived[i * dims + axis];
    pc_free(job, arrived);
    pc_following_copy_back(job, following, describing->bins, size);
}

static void sum_part(const struct describing *describing, int64_t part,
                     const struct scratch *scratch, int64_t *sums)
{
    const pc_groups *groups = describing->groups;
    const pc_points *points = describing->points;
    const int64_t dims = points->norm.dims;
    bool straddles = false;
    for (int64_t axis = 0; describing->bins != NULL && axis < dims; axis++) {
        scratch->cuts[axis] = cut_of(describing->bins[part * dims + axis]);
        straddles |= scratch->cuts[axis] < BINS;
    }
    memset(sums, 0, (size_t)describing->length * sizeof *sums);
    for (int64_t place = groups->starts[part]; place < groups->starts[part + 1]; place++) {
        load_member(describing, place, scratch->point);
        for (int64_t axis = 0; straddles && axis < dims; axis++)
            if (bin_of(scratch->point[axis], points->norm.box[axis]) >= scratch->cuts[axis])
                scratch->point[axis] -= points->norm.box[axis];
        const double weight = pc_row_weight(&points->rows, groups->members[place]);
        pc_fixed_add(&describing->weight_format, weight, sums, 1);
        points->kernels->row->accumulate(&describing->format, scratch->point, dims, weight,
                                         sums + describing->weight_format.limbs);
    }
}

static void sum_followers(void *context, int64_t first, int64_t end, int worker)
{
    const struct describing *describing = context;
    for (int64_t i = first; i < end; i++)
        sum_part(describing, describing->groups->following.followers[i],
                 &describing->scratch[worker], describing->sums + i * describing->length);
}

/* Collective. */
static void collect_sums(pc_job *job, struct describing *describing)
{
    const pc_following *following = &describing->groups->following;
    const size_t size = (size_t)describing->length * sizeof(int64_t);
    int64_t *own = pc_alloc(job, following->route.sent, size);
    describing->sums = own;
    pc_parallel(job, NULL, following->route.sent, 1, sum_followers, describing);
    describing->sums = pc_route_send(job, &following->route, own, size);
    pc_free(job, own);

    const int64_t parts = describing->groups->part_count;
    describing->arrivals = pc_alloc(job, parts, sizeof(int32_t));
    describing->next_arrivals = pc_alloc(job, following->route.received, sizeof(int32_t));
    memset(describing->arrivals, -1, (size_t)parts * sizeof(int32_t));
    for (int32_t i = 0; i < following->route.received; i++) {
        describing->next_arrivals[i] = describing->arrivals[following->leaders[i]];
        describing->arrivals[following->leaders[i]] = i;
    }
}

static double wrap_mean(double mean, double period)
{
    if (mean >= 0 || period == INFINITY)
        return mean;
    return mean + period < period ? mean + period : 0;
}

/* Returns the weight. */
static double average(const struct describing *describing, int64_t part,
                      const struct scratch *scratch, double *center)
{
    const pc_norm *norm = &describing->points->norm;
    sum_part(describing, part, scratch, scratch->sums);
    for (int32_t i = describing->arrivals[part]; i >= 0; i = describing->next_arrivals[i])
        for (int64_t limb = 0; limb < describing->length; limb++)
            scratch->sums[limb] += describing->sums[i * describing->length + limb];

    const pc_wide weight = pc_fixed_value(&describing->weight_format, scratch->sums, 1);
    const int64_t *sums = scratch->sums + describing->weight_format.limbs;
    for (int64_t axis = 0; axis < norm->dims; axis++) {
        const pc_wide sum = pc_fixed_value(&describing->format, sums + axis, norm->dims);
        center[axis] =
            wrap_mean(pc_wide_divide(sum, weight), norm->box ? norm->box[axis] : INFINITY);
    }
    return weight.high;
}

static void describe_groups(void *context, int64_t first, int64_t end, int worker)
{
    const struct describing *describing = context;
    const pc_groups *groups = describing->groups;
    const pc_points *points = describing->points;
    for (int64_t group = first; group < end; group++) {
        const int32_t part = groups->led[group];
        double *description =
            describing->descriptions + group * (PC_GROUP_CENTER + points->norm.dims);
        double *center = description + PC_GROUP_CENTER;
        description[PC_GROUP_SIZE] = (double)groups->sizes[part];
        if (groups->sizes[part] > 1) {
            description[PC_GROUP_WEIGHT] =
                average(describing, part, &describing->scratch[worker], center);
        } else {
            const int32_t member = groups->members[groups->starts[part]];
            description[PC_GROUP_WEIGHT] = pc_row_weight(&points->rows, member);
            pc_point_copy(points, member, center);
        }
        pc_space_unscale(describing->space, center);
    }
}

static struct describing start_describing(pc_job *job, const pc_points *points, pc_survey survey)
{
    /* Members move only if some lie in the upper half of the box, or next to it. */
    survey.largest *= points->norm.box ? 4 : 1;
    struct describing describing = {.points = points,
                                    .format = pc_coordinate_format(&survey),
                                    .weight_format = pc_weight_format(&survey),
                                    .scratch = pc_alloc(job, job->threads, sizeof(struct scratch))};
    const int64_t dims = points->norm.dims;
    describing.length = describing.weight_format.limbs + describing.format.limbs * dims;
    for (int worker = 0; worker < job->threads; worker++)
        describing.scratch[worker] = (struct scratch){
            pc_alloc(job, dims, sizeof(double)), pc_alloc(job, dims, sizeof(int64_t)),
            pc_alloc(job, describing.length, sizeof(int64_t))};
    return describing;
}

static void end_describing(pc_job *job, const struct describing *describing)
{
    for (int worker = 0; worker < job->threads; worker++) {
        pc_free(job, describing->scratch[worker].point);
        pc_free(job, describing->scratch[worker].cuts);
        pc_free(job, describing->scratch[worker].sums);
    }
    pc_free(job, describing->scratch);
    pc_free(job, describing->bins);
    pc_free(job, describing->sums);
    pc_free(job, describing->arrivals);
    pc_free(job, describing->next_arrivals);
}

double *pc_groups_describe(pc_job *job, const pc_groups *groups, const pc_points *points,
                           const pc_survey *survey, const pc_space *space)
{
    struct describing describing = start_describing(job, points, *survey);
    describing.groups = groups;
    describing.space = space;
    if (points->norm.box != NULL)
        find_bins(job, &describing);
    collect_sums(job, &describing);
    describing.descriptions =
        pc_alloc(job, groups->led_count * (PC_GROUP_CENTER + points->norm.dims), sizeof(double));
    pc_parallel(job, NULL, groups->led_count, GRAIN, describe_groups, &describing);
    end_describing(job, &describing);
    return describing.descriptions;
}
