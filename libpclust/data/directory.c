#include "data/directory.h"

#include "parallel/exchange.h"
#include "parallel/order.h"

/* The ids that a route has brought to their keeper. */
struct listing {
    pc_route route;
    int64_t *ids;   /* ascending */
    int32_t *order; /* where each arrived */
};

static struct listing list_ids(pc_job *job, const int64_t *ids, int64_t count)
{
    struct listing listing = {.route = pc_route_by_key(job, ids, count)};
    int64_t *arrived = pc_route_send(job, &listing.route, ids, sizeof *ids);
    listing.order = pc_order_by(job, arrived, listing.route.received);
    listing.ids = pc_reorder(job, arrived, listing.order, listing.route.received, sizeof *ids);
    pc_free(job, arrived);
    return listing;
}

static void free_listing(pc_job *job, struct listing *listing)
{
    pc_route_free(job, &listing->route);
    pc_free(job, listing->ids);
    pc_free(job, listing->order);
}

void pc_check_ids(pc_job *job, const pc_rows *rows)
{
    int64_t *ids = pc_rows_ids(job, rows);
    for (int64_t row = 0; row < rows->count; row++)
        if (ids[row] < 0)
            pc_fail(job, PC_ERROR_DATA, "row %" PRId64 " (rank %d) has the negative id %" PRId64,
                    pc_row_place(rows, row), job->rank, ids[row]);
    struct listing listing = list_ids(job, ids, rows->count);
    for (int64_t i = 1; i < listing.route.received; i++)
        if (listing.ids[i] == listing.ids[i - 1])
            pc_fail(job, PC_ERROR_DATA, "more than one row has the id %" PRId64, listing.ids[i]);
    free_listing(job, &listing);
    pc_free(job, ids);
}

void *pc_look_up(pc_job *job, const int64_t *offered, const void *items, int64_t offered_count,
                 size_t size, const int64_t *wanted, int64_t wanted_count)
{
    struct listing offers = list_ids(job, offered, offered_count);
    struct listing wishes = list_ids(job, wanted, wanted_count);
    void *held = pc_route_send(job, &offers.route, items, size);
    void *answers = pc_alloc(job, wishes.route.received, size);
    int64_t offer = 0;
    for (int64_t wish = 0; wish < wishes.route.received; wish++) {
        while (offer < offers.route.received && offers.ids[offer] < wishes.ids[wish])
            offer++;
        if (offer == offers.route.received || offers.ids[offer] != wishes.ids[wish])
            pc_fail(job, PC_ERROR_ARGUMENT, "no unmasked row has the id %" PRId64,
                    wishes.ids[wish]);
        pc_copy_item(answers, wishes.order[wish], held, offers.order[offer], size);
    }
    pc_free(job, held);
    void *found = pc_route_reply(job, &wishes.route, answers, size);
    pc_free(job, answers);
    free_listing(job, &offers);
    free_listing(job, &wishes);
    return found;
}

struct fetch {
    const pc_dataset *dataset;
    const void *payload;
    int64_t item_bytes;
    const int64_t *ids;
    int64_t count;
    void *fetched;
};

static void check_fetch(pc_job *job, const struct fetch *fetch)
{
    pc_demand_range(job, "item_bytes", fetch->item_bytes, 1, INT32_MAX);
    pc_demand_range(job, "the number of ids", fetch->count, 0, INT32_MAX);
    pc_demand(job, fetch->count == 0 || (fetch->ids != NULL && fetch->fetched != NULL),
              "the ids or the place for the fetched items is NULL");
    pc_demand(job, fetch->dataset->description->count == 0 || fetch->payload != NULL,
              "the payload is NULL on a rank that has rows");
    for (int64_t i = 0; i < fetch->count; i++)
        pc_demand_range(job, "an id to fetch", fetch->ids[i], -1, INT64_MAX);
    pc_demand_same(job, "item_bytes", &fetch->item_bytes, 1);
}

static void run_fetch(pc_job *job, void *argument)
{
    const struct fetch *fetch = argument;
    check_fetch(job, fetch);
    const size_t size = (size_t)fetch->item_bytes;
    pc_survey survey;
    const pc_rows rows = pc_rows_open(job, fetch->dataset->description, &survey);
    const void *items = rows.places ? pc_reorder(job, fetch->payload, rows.places, rows.count, size)
                                    : fetch->payload;

    int64_t *wanted = pc_alloc(job, fetch->count, sizeof *wanted);
    int64_t count = 0;
    for (int64_t i = 0; i < fetch->count; i++)
        if (fetch->ids[i] >= 0)
            wanted[count++] = fetch->ids[i];
    const void *found =
        pc_look_up(job, pc_rows_ids(job, &rows), items, rows.count, size, wanted, count);
    for (int64_t i = fetch->count - 1; i >= 0; i--)
        if (fetch->ids[i] >= 0)
            pc_copy_item(fetch->fetched, i, found, --count, size);
}

pc_status pc_dataset_fetch(const pc_dataset *dataset, const void *payload, int64_t item_bytes,
                           const int64_t *ids, int64_t count, void *fetched)
{
    struct fetch fetch = {dataset, payload, item_bytes, ids, count, fetched};
    return pc_run(pc_dataset_comm(dataset), __func__, run_fetch, &fetch);
}
