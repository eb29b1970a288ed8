/* The two largest a(i, k) + s(i, k) of a row, among all points. A deficit is never negative, so
 * availability(k) + s(i, k) bounds a point's offer, and few points need a closer look. */
#include <wchar.h>

#include "affinity/messages.h"

_Static_assert(sizeof(wchar_t) == sizeof(int32_t), "wmemchr serves as a vector search");

enum { STRIDE = 16 };

struct seeker {
    const pc_messages *messages;
    pc_message_row *row;
    const pc_neighbor_list *list;
    double weight;
    int32_t known[2]; /* the last iteration's two, which are considered first */
};

static int32_t find_place(const struct seeker *seeker, pc_offer offer)
{
    const wchar_t *listed = (const wchar_t *)seeker->list->points;
    if (offer.place != PC_UNPLACED || offer.cost > seeker->list->reach)
        return offer.place;
    const wchar_t *found =
        wmemchr(listed, (wchar_t)offer.point, (size_t)seeker->row->deficit_count);
    return found ? (int32_t)(found - listed) : PC_UNPLACED;
}

/* Works out the offer's value, and keeps it if that is among the best two. */
static void consider(const struct seeker *seeker, pc_offer offer)
{
    const pc_messages *messages = seeker->messages;
    pc_message_row *row = seeker->row;
    offer.place = find_place(seeker, offer);
    double deficit =
        offer.place < row->deficit_count ? messages->decay * row->deficits[offer.place] : 0;
    for (int32_t i = 0; i < row->favorite_count; i++)
        deficit += row->favorites[i].point == offer.point ? row->favorites[i].deficit : 0;
    offer.value = (messages->availabilities[offer.point] - deficit) - seeker->weight * offer.cost;
    if (offer.value > row->best.value) {
        row->second = row->best;
        row->best = offer;
    } else if (offer.value > row->second.value) {
        row->second = offer;
    }
}

static inline void consider_if_promising(const struct seeker *seeker, int32_t point, double cost,
                                         int32_t place)
{
    const double bound = seeker->messages->availabilities[point] - seeker->weight * cost;
    if (bound > seeker->row->second.value && point != seeker->known[0] && point != seeker->known[1])
        consider(seeker, (pc_offer){.cost = cost, .point = point, .place = place});
}

/* The last iteration's maxima are usually still good, so a search starts with a tight bound. */
static struct seeker start_seeking(const pc_messages *messages, int32_t number)
{
    const int32_t point = messages->problem->own[number];
    pc_message_row *row = &messages->rows[number];
    const pc_offer known[] = {row->best, row->second};
    const struct seeker seeker = {messages,
                                  row,
                                  &messages->lists->rows[number],
                                  messages->problem->weights[point],
                                  {known[0].point, known[1].point}};
    row->best =
        (pc_offer){.value = row->own_availability + messages->preferences[point], .point = point};
    row->second = (pc_offer){.value = -INFINITY, .point = -1};
    for (int i = 0; i < 2; i++)
        if (known[i].point >= 0 && known[i].point != point)
            consider(&seeker, known[i]);
    return seeker;
}

static inline double highest_of_stride(const double *availabilities, const int32_t *points)
{
    double highest[4];
    for (int i = 0; i < 4; i++)
        highest[i] = availabilities[points[i]];
    for (int i = 4; i < STRIDE; i++)
        highest[i % 4] = pc_greater(highest[i % 4], availabilities[points[i]]);
    return pc_greater(pc_greater(highest[0], highest[1]), pc_greater(highest[2], highest[3]));
}

static void walk_list(pc_messages *messages, int32_t number)
{
    const struct seeker seeker = start_seeking(messages, number);
    const pc_neighbor_list *list = seeker.list;
    const double *second = &seeker.row->second.value;
    const double highest = messages->highest_availability;
    for (int32_t first = 0; first < list->count; first += STRIDE) {
        const double least_loss = seeker.weight * list->costs[first];
        if (highest - least_loss <= *second)
            return;
        const int64_t end = pc_min(first + STRIDE, list->count);
        if (end - first == STRIDE &&
            highest_of_stride(messages->availabilities, list->points + first) - least_loss <=
                *second)
            continue;
        for (int32_t place = first; place < end; place++)
            consider_if_promising(&seeker, list->points[place], list->costs[place], place);
    }
    if (highest - seeker.weight * list->reach > *second)
        messages->needs[number] = (highest - *second) / seeker.weight;
}

/* An offer beats the second only if cost - availability / weight < -second / weight. Both terms on
 * the left are at least 0, so a small relative margin covers their rounding. */
static double threshold_of(const struct seeker *seeker)
{
    return -seeker->row->second.value / seeker->weight * (1 + 0x1p-48);
}

static void accept_hits(pc_query *query, const pc_entry *hits, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        consider_if_promising(query->state, (int32_t)hits[i].id, hits[i].key, PC_UNPLACED);
    query->threshold = threshold_of(query->state);
}

static void search_tree(pc_messages *messages, int worker, const int32_t *rows, int count)
{
    const pc_problem *problem = messages->problem;
    struct seeker seekers[PC_BATCH];
    pc_query queries[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int32_t point = problem->own[rows[i]];
        seekers[i] = start_seeking(messages, rows[i]);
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
