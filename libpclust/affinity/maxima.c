/* The two largest a(i, k) + s(i, k) of a row, among all points. A deficit is never negative, so
 * availability(k) + s(i, k) bounds a point's offer, and few points need a closer look. */
#include <wchar.h>

#include "affinity/messages.h"

_Static_assert(sizeof(wchar_t) == sizeof(int32_t), "wmemchr serves as a vector search");

static void consider(pc_message_row *row, pc_offer offer)
{
    if (offer.value > row->best.value) {
        row->second = row->best;
        row->best = offer;
    } else if (offer.value > row->second.value) {
        row->second = offer;
    }
}

/* `place` is the point's in the row's list, or anything past its deficits. */
static pc_offer offer_of(const pc_messages *messages, const pc_message_row *row, double weight,
                         int32_t point, double cost, int64_t place)
{
    double deficit = place < row->deficit_count ? messages->decay * row->deficits[place] : 0;
    for (int32_t i = 0; i < row->favorite_count; i++)
        deficit += row->favorites[i].point == point ? row->favorites[i].deficit : 0;
    return (pc_offer){(messages->availabilities[point] - deficit) - weight * cost, cost, point};
}

static void start_with_self(const pc_messages *messages, pc_message_row *row, int32_t point)
{
    row->best = (pc_offer){row->own_availability + messages->preferences[point], 0, point};
    row->second = (pc_offer){-INFINITY, 0, -1};
}

static void walk_list(pc_messages *messages, int32_t number)
{
    pc_message_row *row = &messages->rows[number];
    const pc_neighbor_list *list = &messages->lists->rows[number];
    const int32_t point = messages->problem->own[number];
    const double weight = messages->problem->weights[point];
    const double *availabilities = messages->availabilities;
    const double highest = messages->highest_availability;
    start_with_self(messages, row, point);
    double second = -INFINITY;
    for (int64_t place = 0; place < list->count; place++) {
        const double loss = weight * list->costs[place];
        if (availabilities[list->points[place]] - loss > second) {
            consider(row, offer_of(messages, row, weight, list->points[place], list->costs[place],
                                   place));
            second = row->second.value;
        } else if (highest - loss <= second) {
            return;
        }
    }
    if (highest - weight * list->reach > second)
        messages->needs[number] = (highest - second) / weight;
}

struct seeker {
    const pc_messages *messages;
    pc_message_row *row;
    const pc_neighbor_list *list;
    double weight;
    int32_t known[2]; /* the last iteration's two, which have been considered already */
};

static void consider_unplaced(const struct seeker *seeker, int32_t point, double cost)
{
    const pc_message_row *row = seeker->row;
    const wchar_t *listed = (const wchar_t *)seeker->list->points;
    const wchar_t *found = cost <= seeker->list->reach
                               ? wmemchr(listed, (wchar_t)point, (size_t)row->deficit_count)
                               : NULL;
    consider(seeker->row, offer_of(seeker->messages, row, seeker->weight, point, cost,
                                   found ? found - listed : INT64_MAX));
}

/* An offer beats the second only if cost - availability / weight < -second / weight. Both terms on
 * the left are at least 0, so a small relative margin covers their rounding. */
static double threshold_of(const struct seeker *seeker)
{
    return -seeker->row->second.value / seeker->weight * (1 + 0x1p-48);
}

static void accept_hits(pc_query *query, const pc_entry *hits, int64_t count)
{
    const struct seeker *seeker = query->state;
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = (int32_t)hits[i].id;
        const double bound = seeker->messages->availabilities[point] - seeker->weight * hits[i].key;
        if (bound > seeker->row->second.value && point != seeker->known[0] &&
            point != seeker->known[1])
            consider_unplaced(seeker, point, hits[i].key);
    }
    query->threshold = threshold_of(seeker);
}

/* The last iteration's maxima are usually still good, so the search starts with a tight bound. */
static void search_tree(pc_messages *messages, int worker, const int32_t *rows, int count)
{
    const pc_problem *problem = messages->problem;
    struct seeker seekers[PC_BATCH];
    pc_query queries[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int32_t point = problem->own[rows[i]];
        pc_message_row *row = &messages->rows[rows[i]];
        const pc_offer known[] = {row->best, row->second};
        seekers[i] = (struct seeker){messages,
                                     row,
                                     &messages->lists->rows[rows[i]],
                                     problem->weights[point],
                                     {known[0].point, known[1].point}};
        start_with_self(messages, row, point);
        for (int j = 0; j < 2; j++)
            if (known[j].point >= 0 && known[j].point != point)
                consider_unplaced(&seekers[i], known[j].point, known[j].cost);
        queries[i] = (pc_query){.point = problem->coordinates + point * problem->points.norm.dims,
                                .threshold = threshold_of(&seekers[i]),
                                .bias_factor = 1 / seekers[i].weight,
                                .excluded = point,
                                .state = &seekers[i]};
    }
    pc_search(problem->searchers[worker], problem->index, queries, count, accept_hits);
}

void pc_find_maxima(pc_messages *messages, int worker, const int32_t *rows, int count)
{
    if (messages->problem->narrow)
        search_tree(messages, worker, rows, count);
    else
        for (int i = 0; i < count; i++)
            walk_list(messages, rows[i]);
}
