/* A point searches its own region first. That bounds how far its foreigners can be, and it then
 * visits the other ranks within that reach. */
#include "hierarchy/single/foreigners.h"

#include "parallel/order.h"
#include "spread/gather.h"

enum { GRAIN = 1 << 14, WAVE_BYTES = 16 << 20, FEWEST_IN_WAVE = 512, MOST_FORESEEING_DIMS = 4 };

static void label_points(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_foreigner_search *search = context;
    const int32_t *components = search->lists.forest->components + search->lists.first_slot;
    for (int64_t list = first; list < end; list++)
        search->labels[search->rows[list]] = components[list];
}

void pc_foreigners_relabel(pc_foreigner_search *search)
{
    if (search->labels == NULL)
        search->labels = pc_alloc(search->job, search->lists.count, sizeof(int64_t));
    pc_parallel(search->job, NULL, search->lists.count, GRAIN, label_points, search);
    if (search->index != NULL)
        pc_search_set_labels(search->job, search->index, search->labels);
}

/* What a search needs to know beside the point. */
struct ticket {
    double threshold;
    int64_t excluded;
};

struct errand {
    const pc_foreigner_search *search;
    const int32_t *chosen;
    const int32_t *rows; /* of the chosen lists */
};

static int64_t list_of(const struct errand *errand, int64_t number)
{
    return errand->chosen ? errand->chosen[number] : number;
}

static int32_t component_of(const pc_watchlists *lists, int64_t list)
{
    return lists->forest->components[lists->first_slot + list];
}

static int64_t own_label(const pc_foreigner_search *search, int64_t list)
{
    const pc_watchlists *lists = &search->lists;
    return search->labels ? component_of(lists, list)
                          : lists->forest->leaves[lists->first_slot + list];
}

/* Only an edge within its component's best matters in this round, but a search that looks further
 * leaves a bound for later ones. That costs a scan nothing. It costs a tree little at the scale of
 * a point's neighbours, which a full list tells, but much across a void. */
static double threshold_of(const pc_foreigner_search *search, int64_t list)
{
    if (search->labels == NULL || search->index->tree == NULL)
        return INFINITY;
    const pc_watchlists *lists = &search->lists;
    const bool was_full = lists->slots[(list + 1) * lists->room - 1] != PC_UNKNOWN_SLOT;
    const double foresight =
        was_full && search->points->norm.dims <= MOST_FORESEEING_DIMS ? 1.7 : 1;
    return pc_greater(pc_forest_length(lists->forest, component_of(lists, list)),
                      foresight * lists->leads[list].length);
}

/* Later searches of the same component gain from it at once. */
static void publish_lead(const pc_foreigner_search *search, int64_t list)
{
    const pc_watchlists *lists = &search->lists;
    if (search->labels != NULL && lists->leads[list].slot != PC_UNKNOWN_SLOT)
        pc_forest_offer_length(lists->forest, component_of(lists, list), lists->leads[list].length);
}

static double just_above(double length)
{
    return length < INFINITY ? pc_from_bits(pc_bits(length) + 1) : length;
}

static void search_at_home(void *context, int64_t first, int64_t end, int worker)
{
    const struct errand *errand = context;
    const pc_foreigner_search *search = errand->search;
    pc_searcher *searcher = search->searchers[worker];
    const int count = (int)(end - first);
    pc_query *queries = pc_search_queries(searcher, search->points, errand->rows, first, count);
    double bounds[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int64_t list = list_of(errand, first + i);
        queries[i].wanted = search->lists.room;
        queries[i].excluded = own_label(search, list);
        queries[i].threshold = threshold_of(search, list);
        bounds[i] = just_above(queries[i].threshold);
    }
    const pc_found *found = pc_search_nearest(searcher, search->index, queries, count);
    for (int i = 0; i < count; i++) {
        const int64_t list = list_of(errand, first + i);
        pc_watchlist_set(&search->lists, list, found[i].entries, found[i].count, bounds[i]);
        publish_lead(search, list);
    }
}

struct visitors {
    const pc_foreigner_search *search;
    pc_points points;
    struct ticket *tickets;
    pc_entry *answers; /* a list's room for each, ending early at a negative id */
};

static void search_for_visitors(void *context, int64_t first, int64_t end, int worker)
{
    const struct visitors *visitors = context;
    const pc_foreigner_search *search = visitors->search;
    pc_searcher *searcher = search->searchers[worker];
    const int64_t room = search->lists.room;
    const int count = (int)(end - first);
    pc_query *queries = pc_search_queries(searcher, &visitors->points, NULL, first, count);
    for (int i = 0; i < count; i++) {
        queries[i].wanted = room;
        queries[i].excluded = visitors->tickets[first + i].excluded;
        queries[i].threshold = visitors->tickets[first + i].threshold;
    }
    const pc_found *found = pc_search_nearest(searcher, search->index, queries, count);
    for (int i = 0; i < count; i++)
        for (int64_t place = 0; place < room; place++)
            visitors->answers[(first + i) * room + place] =
                place < found[i].count ? found[i].entries[place] : (pc_entry){INFINITY, -1};
}

/* Collective. Returns the answers to these visits of the `askers`. */
static pc_entry *pay_visits(const struct errand *errand, const pc_points *askers, pc_visits visits)
{
    const pc_foreigner_search *search = errand->search;
    pc_job *job = search->job;
    const int64_t room = search->lists.room;
    struct ticket *tickets = pc_alloc(job, visits.count, sizeof *tickets);
    for (int64_t i = 0; i < visits.count; i++) {
        const int64_t list = list_of(errand, visits.points[i]);
        tickets[i] =
            (struct ticket){pc_watchlist_reach(&search->lists, list), own_label(search, list)};
    }
    pc_route route = pc_route_plan(job, visits.ranks, visits.count);
    struct visitors visitors = {.search = search};
    visitors.points = pc_points_send(job, askers, &route, visits.points);
    visitors.tickets = pc_route_send(job, &route, tickets, sizeof *tickets);
    visitors.answers = pc_alloc(job, route.received * room, sizeof(pc_entry));
    pc_parallel(job, NULL, route.received, pc_search_batch_size(job, route.received, room),
                search_for_visitors, &visitors);
    pc_entry *answers =
        pc_route_reply(job, &route, visitors.answers, (size_t)room * sizeof(pc_entry));
    pc_free(job, visitors.answers);
    pc_free(job, visitors.tickets);
    pc_points_free(job, &visitors.points);
    pc_route_free(job, &route);
    pc_free(job, tickets);
    return answers;
}

static void take_answers(const struct errand *errand, pc_visits visits, const pc_entry *answers)
{
    const pc_watchlists *lists = &errand->search->lists;
    for (int64_t i = 0; i < visits.count; i++, answers += lists->room) {
        const int64_t list = list_of(errand, visits.points[i]);
        for (int64_t place = 0; place < lists->room && answers[place].id >= 0; place++)
            pc_watchlist_add(lists, list, answers[place].key,
                             lists->forest->slots[answers[place].id]);
        publish_lead(errand->search, list);
    }
}

/* Collective. Waves bound the memory where points must visit many ranks. */
static void search_abroad(const struct errand *errand, int64_t count)
{
    const pc_foreigner_search *search = errand->search;
    pc_job *job = search->job;
    const pc_points askers = pc_points_choose(job, search->points, errand->rows, count);
    double *reaches = pc_alloc(job, count, sizeof *reaches);
    for (int64_t i = 0; i < count; i++)
        reaches[i] = pc_watchlist_reach(&search->lists, list_of(errand, i));
    const pc_visits visits = pc_partition_visits(job, search->partition, &askers, reaches);
    pc_free(job, reaches);

    const int64_t bytes = 8 * askers.norm.dims + 32 * search->lists.room;
    const int64_t size = pc_max(WAVE_BYTES / bytes, FEWEST_IN_WAVE);
    const int64_t most = pc_reduce_one(job, PC_MAX, visits.count);
    for (int64_t done = 0; done < most; done += size) {
        pc_progress_report(job, "searching across ranks", done, most, NAN);
        const int64_t first = pc_min(done, visits.count);
        const pc_visits wave = {pc_min(size, visits.count - first), visits.points + first,
                                visits.ranks + first};
        pc_entry *answers = pay_visits(errand, &askers, wave);
        take_answers(errand, wave, answers);
        pc_free(job, answers);
    }
    pc_free(job, visits.points);
    pc_free(job, visits.ranks);
    pc_free(job, askers.rows.places);
}

void pc_foreigners_find(const pc_foreigner_search *search, const int32_t *chosen, int64_t count)
{
    pc_job *job = search->job;
    int32_t *rows = chosen ? pc_reorder(job, search->rows, chosen, count, sizeof *rows) : NULL;
    struct errand errand = {search, chosen, chosen ? rows : search->rows};
    pc_parallel(job, "searching", count, pc_search_batch_size(job, count, search->lists.room),
                search_at_home, &errand);
    if (job->ranks > 1)
        search_abroad(&errand, count);
    pc_free(job, rows);
}
