/* Every point gets a key, and the least keys win. Random keys are those of Pareto sampling (Rosen,
 * 1997), which take no logarithm, and so do not depend on the mathematics library. */
#include "spread/draw.h"

#include "base/sort.h"
#include "parallel/exchange.h"
#include "parallel/statistics.h"

enum { POINTS_PER_TASK = 4096, MOST_GATHERED = 1 << 14 };

/* The points that may still win, by key and id, with their numbers on this rank. */
struct shortlist {
    _Alignas(64) pc_entry *entries;
    int32_t *points;
    int64_t count;
    pc_entry last; /* nothing after it can win */
};

struct drawing {
    pc_job *job;
    const pc_points *points;
    pc_lottery lottery;
    bool by_chance;
    int64_t wanted;
    int64_t room; /* in a shortlist */
    struct shortlist *shortlists;
    pc_entry *scratch; /* `room` for each worker */
};

static void drop_losers(struct shortlist *list)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        list->entries[kept] = list->entries[i];
        list->points[kept] = list->points[i];
        kept += !pc_before(list->last, list->entries[i]);
    }
    list->count = kept;
}

static void shorten(const struct drawing *drawing, int worker)
{
    struct shortlist *list = &drawing->shortlists[worker];
    if (list->count <= drawing->wanted)
        return;
    pc_entry *scratch = drawing->scratch + worker * drawing->room;
    pc_copy(scratch, list->entries, list->count, sizeof *scratch);
    pc_select(scratch, list->count, drawing->wanted - 1);
    list->last = scratch[drawing->wanted - 1];
    drop_losers(list);
}

static void enter(const struct drawing *drawing, int worker, pc_entry entry, int32_t point)
{
    struct shortlist *list = &drawing->shortlists[worker];
    list->entries[list->count] = entry;
    list->points[list->count++] = point;
    if (list->count == drawing->room)
        shorten(drawing, worker);
}

static void enter_points(void *context, int64_t first, int64_t end, int worker)
{
    const struct drawing *drawing = context;
    const pc_lottery lottery = drawing->lottery;
    const pc_rows rows = drawing->points->rows;
    for (int64_t point = first; point < end; point++) {
        const double weight = pc_row_weight(&rows, point);
        const double factor = lottery.factors ? lottery.factors[point] : 1;
        if (weight == 0 || factor == 0)
            continue;
        pc_entry entry = {-factor, pc_row_id(&rows, point)};
        if (drawing->by_chance) {
            const double unit =
                pc_random_unit(lottery.seed, lottery.purpose, entry.id, lottery.round);
            entry.key = unit / ((1 - unit) * weight * factor);
        }
        if (entry.key <= drawing->shortlists[worker].last.key)
            enter(drawing, worker, entry, (int32_t)point);
    }
}

/* Leaves this rank's best in the first shortlist. */
static void shortlist_points(struct drawing *drawing)
{
    pc_job *job = drawing->job;
    const int64_t count = drawing->points->rows.count;
    drawing->room = 2 * pc_min(drawing->wanted, count) + 8;
    drawing->shortlists = pc_alloc(job, job->threads, sizeof *drawing->shortlists);
    drawing->scratch = pc_alloc(job, 2 * drawing->room * job->threads, sizeof(pc_entry));
    int32_t *numbers = pc_alloc(job, job->threads * drawing->room, sizeof *numbers);
    for (int worker = 0; worker < job->threads; worker++)
        drawing->shortlists[worker] =
            (struct shortlist){drawing->scratch + (job->threads + worker) * drawing->room,
                               numbers + worker * drawing->room,
                               0,
                               {INFINITY, INT64_MAX}};
    pc_parallel(job, NULL, count, POINTS_PER_TASK, enter_points, drawing);
    for (int worker = 1; worker < job->threads; worker++) {
        const struct shortlist *list = &drawing->shortlists[worker];
        for (int64_t i = 0; i < list->count; i++)
            enter(drawing, 0, list->entries[i], list->points[i]);
    }
    shorten(drawing, 0);
}

/* With many ranks, agreeing on the last winning key costs less than gathering every shortlist. */
static void shorten_across_ranks(const struct drawing *drawing)
{
    pc_job *job = drawing->job;
    struct shortlist *list = &drawing->shortlists[0];
    if (pc_reduce_one(job, PC_SUM, list->count) <= drawing->wanted)
        return;
    double *keys = pc_alloc(job, list->count, sizeof *keys);
    for (int64_t i = 0; i < list->count; i++)
        keys[i] = list->entries[i].key;
    list->last.key = pc_order_statistic(job, keys, list->count, drawing->wanted - 1);
    list->last.id = INT64_MAX;
    drop_losers(list);
    pc_free(job, keys);
}

static int64_t place_among(const pc_entry *sorted, int64_t count, pc_entry entry)
{
    int64_t first = 0;
    while (count > 0) {
        const int64_t half = count / 2;
        first += pc_before(sorted[first + half], entry) ? count - half : 0;
        count = half;
    }
    return first;
}

static pc_drawn draw(struct drawing drawing)
{
    pc_job *job = drawing.job;
    const bool shared = !drawing.lottery.replicated;
    const int64_t dims = drawing.points->norm.dims;
    shortlist_points(&drawing);
    if (shared && (job->ranks - 1) * drawing.wanted > MOST_GATHERED)
        shorten_across_ranks(&drawing);
    const struct shortlist *list = &drawing.shortlists[0];
    int64_t count = list->count;
    pc_entry *all = shared ? pc_gather(job, list->entries, list->count, sizeof *all, &count)
                           : pc_duplicate(job, list->entries, count, sizeof *all);
    pc_sort(all, count);

    count = pc_min(count, drawing.wanted);
    const pc_drawn drawn = {count, pc_alloc_zero(job, count * dims, sizeof(double)),
                            pc_alloc(job, count, sizeof(int32_t))};
    memset(drawn.own, -1, (size_t)count * sizeof *drawn.own);
    for (int64_t i = 0; i < list->count; i++) {
        const int64_t place = place_among(all, count, list->entries[i]);
        if (place == count)
            continue;
        drawn.own[place] = list->points[i];
        pc_point_copy(drawing.points, list->points[i], drawn.points + place * dims);
    }
    if (shared)
        pc_share(job, drawn.points, count * dims);
    pc_free(job, all);
    pc_free(job, list->points);
    pc_free(job, drawing.scratch);
    pc_free(job, drawing.shortlists);
    return drawn;
}

pc_drawn pc_draw(pc_job *job, const pc_points *points, pc_lottery lottery, int64_t wanted)
{
    return draw((struct drawing){
        .job = job, .points = points, .lottery = lottery, .by_chance = true, .wanted = wanted});
}

pc_drawn pc_draw_highest(pc_job *job, const pc_points *points, const double *scores, int64_t wanted)
{
    return draw((struct drawing){
        .job = job, .points = points, .lottery = {.factors = scores}, .wanted = wanted});
}

void pc_drawn_free(pc_job *job, const pc_drawn *drawn)
{
    pc_free(job, drawn->points);
    pc_free(job, drawn->own);
}
