/* Hosts' rows come in any order. Where they outgrow the cache, every step from building a tree to
 * uniting neighbours would miss it, so one pass first deals them into coarse cells that fit. */
#include "hierarchy/single/region.h"

#include "spread/gather.h"

enum {
    FEWEST_DEALT = 1 << 17,
    MOST_DEALT_DIMS = 8,
    CELL_BITS = 9,
    CELLS = 1 << CELL_BITS,
    SAMPLED = 64,
    GRAIN = 1 << 16
};

/* An axis is cut into 2^bits equal steps from `low` on. The outer ones take what lies beyond. */
struct steps {
    int bits;
    double low;
    double per_unit;
};

struct dealing {
    const pc_points *points;
    struct steps axes[MOST_DEALT_DIMS];
    int32_t (*starts)[CELLS]; /* for each task */
    int32_t *places;          /* each point's cell, and then its place */
    double *values;
    int64_t *ids;
    double *weights;
};

/* Each bit halves the widest steps. A small sample is unlikely to hold a far outlier. */
static void lay_out_cells(struct dealing *dealing)
{
    const pc_points *points = dealing->points;
    double widths[MOST_DEALT_DIMS] = {0};
    for (int64_t axis = 0; axis < points->norm.dims; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int64_t i = 0; i < SAMPLED; i++) {
            const double value =
                pc_point_coordinate(points, i * points->rows.count / SAMPLED, axis);
            low = pc_lesser(low, value);
            high = pc_greater(high, value);
        }
        dealing->axes[axis].low = low;
        widths[axis] = high - low;
    }
    for (int bit = 0; bit < CELL_BITS; bit++) {
        int64_t widest = 0;
        for (int64_t axis = 1; axis < points->norm.dims; axis++)
            widest = widths[axis] > widths[widest] ? axis : widest;
        widths[widest] /= 2;
        dealing->axes[widest].bits++;
        dealing->axes[widest].per_unit = 1 / pc_greater(widths[widest], 1 / PC_LARGEST_VALUE);
    }
}

static void count_cells(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct dealing *dealing = context;
    const pc_points points = *dealing->points; /* a copy, which the stores below cannot alias */
    int32_t *sizes = dealing->starts[first / GRAIN];
    double scratch[MOST_DEALT_DIMS] = {0};
    for (int64_t point = first; point < end; point++) {
        const double *values = pc_point(&points, point, scratch);
        int32_t cell = 0;
        for (int64_t axis = 0; axis < points.norm.dims; axis++) {
            const struct steps steps = dealing->axes[axis];
            const double step = fabs((values[axis] - steps.low) * steps.per_unit);
            const int32_t inside = (int32_t)pc_lesser(step, (1 << steps.bits) - 1);
            cell = cell << steps.bits | inside * (values[axis] > steps.low);
        }
        dealing->places[point] = cell;
        sizes[cell]++;
    }
}

static void move_to_cells(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct dealing dealing = *(const struct dealing *)context;
    const pc_points points = *dealing.points;
    int32_t *next = dealing.starts[first / GRAIN];
    double scratch[MOST_DEALT_DIMS] = {0};
    for (int64_t point = first; point < end; point++) {
        const int32_t place = next[dealing.places[point]]++;
        const double *values = pc_point(&points, point, scratch);
        for (int64_t axis = 0; axis < points.norm.dims; axis++)
            dealing.values[place * points.norm.dims + axis] = values[axis];
        dealing.ids[place] = pc_row_id(&points.rows, point);
        if (dealing.weights != NULL)
            dealing.weights[place] = pc_row_weight(&points.rows, point);
        dealing.places[point] = place;
    }
}

static void deal_into_cells(pc_job *job, pc_region *region)
{
    const pc_points points = region->points;
    const int64_t count = points.rows.count;
    const int64_t tasks = pc_divide_up(count, GRAIN);
    struct dealing dealing = {.points = &points,
                              .starts = pc_alloc_zero(job, tasks, sizeof *dealing.starts),
                              .places = pc_alloc(job, count, sizeof(int32_t)),
                              .values = pc_alloc(job, count * points.norm.dims, sizeof(double)),
                              .ids = pc_alloc(job, count, sizeof(int64_t)),
                              .weights = points.rows.weights ? pc_alloc(job, count, sizeof(double))
                                                             : NULL};
    lay_out_cells(&dealing);
    pc_parallel(job, NULL, count, GRAIN, count_cells, &dealing);
    for (int32_t cell = 0, start = 0; cell < CELLS; cell++)
        for (int64_t task = 0; task < tasks; task++) {
            const int32_t size = dealing.starts[task][cell];
            dealing.starts[task][cell] = start;
            start += size;
        }
    pc_parallel(job, NULL, count, GRAIN, move_to_cells, &dealing);
    pc_free(job, dealing.starts);

    if (!region->borrowed)
        pc_points_free(job, &points);
    region->points =
        pc_points_like(&points, PC_F64, dealing.values, count, dealing.ids, dealing.weights);
    region->places = dealing.places;
    region->borrowed = false;
}

pc_region pc_region_take(pc_job *job, const pc_points *points)
{
    pc_region region = {.points = *points, .borrowed = true};
    if (job->ranks > 1) {
        const pc_placement placement = pc_place_points(job, points);
        region = (pc_region){placement.held, placement.partition, placement.route, NULL, false};
    }
    if (region.points.rows.count >= FEWEST_DEALT && points->norm.dims <= MOST_DEALT_DIMS)
        deal_into_cells(job, &region);
    else if (region.points.rows.places != NULL)
        region = (pc_region){.points = pc_points_own(job, points)};
    return region;
}

void pc_region_free(pc_job *job, pc_region *region)
{
    if (!region->borrowed)
        pc_points_free(job, &region->points);
    pc_route_free(job, &region->route);
    pc_free(job, region->places);
}

struct reply {
    const int32_t *places;
    const int32_t *keys;
    const int64_t *values;
    int64_t *answers;
};

static void look_up_answers(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct reply *reply = context;
    for (int64_t point = first; point < end; point++)
        reply->answers[point] = reply->keys[reply->places ? reply->places[point] : point];
    for (int64_t point = first; point < end; point++)
        if (reply->answers[point] >= 0)
            reply->answers[point] = reply->values[reply->answers[point]];
}

int64_t *pc_region_reply(pc_job *job, const pc_region *region, const int32_t *keys,
                         const int64_t *values)
{
    const int64_t count = region->points.rows.count;
    struct reply reply = {region->places, keys, values, pc_alloc(job, count, sizeof(int64_t))};
    pc_parallel(job, NULL, count, GRAIN, look_up_answers, &reply);
    if (job->ranks == 1)
        return reply.answers;
    int64_t *returned = pc_route_reply(job, &region->route, reply.answers, sizeof *returned);
    pc_free(job, reply.answers);
    return returned;
}
