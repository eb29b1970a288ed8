/* Exchanges and statistics across ranks, with empty ranks and with messages cut into pieces. */
#include "base/sort.h"
#include "parallel/exchange.h"
#include "parallel/order.h"
#include "parallel/statistics.h"
#include "support/sample.h"

enum { RANKS = 4 };

static int64_t count_on(int rank)
{
    static const int64_t counts[RANKS] = {37, 0, 1, 90};
    return counts[rank];
}

/* An odd size, so that pieces end inside items. */
struct item {
    uint8_t rank;
    uint8_t place;
    uint8_t destination;
};

static struct item item_of(const pc_job *job, int rank, int64_t place)
{
    return (struct item){rank, place, (place * place + rank) % job->ranks};
}

static struct item *items_here(pc_job *job)
{
    struct item *items = pc_alloc(job, count_on(job->rank), sizeof *items);
    for (int64_t i = 0; i < count_on(job->rank); i++)
        items[i] = item_of(job, job->rank, i);
    return items;
}

static void check_reductions(pc_job *job)
{
    enum { COUNT = 23 };
    int64_t sums[COUNT];
    double least[COUNT];
    double shared[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        sums[i] = ((int64_t)i << 40) + job->rank;
        least[i] = (job->rank + i) % job->ranks - i;
        shared[i] = i % job->ranks == job->rank ? -0.1 * i : 0;
    }
    pc_reduce(job, PC_SUM, sums, COUNT);
    pc_reduce_reals(job, PC_MIN, least, COUNT);
    pc_share(job, shared, COUNT);
    for (int i = 0; i < COUNT; i++) {
        EXPECT_EQ(sums[i], ((int64_t)i << 40) * job->ranks + job->ranks * (job->ranks - 1) / 2);
        EXPECT(least[i] == -i && pc_bits(shared[i]) == pc_bits(-0.1 * i));
    }
    EXPECT_EQ(pc_reduce_one(job, PC_MAX, job->rank - 9), job->ranks - 10);
    EXPECT(!signbit(pc_reduce_real(job, PC_MIN, job->rank % 2 ? 0.0 : -0.0)));
    EXPECT_EQ(pc_sum_before(job, job->rank + 1), job->rank * (job->rank + 1) / 2);
    EXPECT_EQ(pc_first_difference(job, sums, COUNT), -1);
    sums[17] += job->rank == 1;
    EXPECT_EQ(pc_first_difference(job, sums, COUNT), job->ranks > 1 ? 17 : -1);
}

static void check_gather(pc_job *job)
{
    int64_t total = -1;
    const struct item *all =
        pc_gather(job, items_here(job), count_on(job->rank), sizeof *all, &total);
    int64_t next = 0;
    for (int rank = 0; rank < job->ranks; rank++)
        for (int64_t i = 0; i < count_on(rank); i++, next++)
            EXPECT(next < total && all[next].rank == rank && all[next].place == i);
    EXPECT_EQ(total, next);
    pc_gather(job, NULL, 0, 8, &total);
    EXPECT_EQ(total, 0);
}

static void check_route(pc_job *job)
{
    const int64_t count = count_on(job->rank);
    const struct item *items = items_here(job);
    int32_t *destinations = pc_alloc(job, count, sizeof *destinations);
    for (int64_t i = 0; i < count; i++)
        destinations[i] = items[i].destination;
    const pc_route route = pc_route_plan(job, destinations, count);
    const struct item *arrived = pc_route_send(job, &route, items, sizeof *items);
    int64_t next = 0;
    for (int rank = 0; rank < job->ranks; rank++) {
        for (int64_t i = 0; i < count_on(rank); i++) {
            if (item_of(job, rank, i).destination != job->rank)
                continue;
            EXPECT(next < route.received && arrived[next].rank == rank && arrived[next].place == i);
            next++;
        }
    }
    EXPECT_EQ(route.received, next);
    const struct item *answers = pc_route_reply(job, &route, arrived, sizeof *items);
    EXPECT(memcmp(answers, items, (size_t)count * sizeof *items) == 0);
}

/* Odd steps leave it to the next exchange to finish the transfer. */
static void check_ring(pc_job *job)
{
    const struct item *block = items_here(job);
    int64_t bytes = count_on(job->rank) * (int64_t)sizeof *block;
    for (int step = 1; step <= job->ranks; step++) {
        block = pc_ring_start(job, block, bytes, (job->rank + 1) % job->ranks,
                              (job->rank + job->ranks - 1) % job->ranks, &bytes);
        if (step % 2)
            pc_reduce_one(job, PC_SUM, 0);
        else
            pc_ring_finish(job);
        const int origin = (job->rank + job->ranks - step) % job->ranks;
        EXPECT_EQ(bytes, count_on(origin) * (int64_t)sizeof *block);
        for (int64_t i = 0; i < bytes / (int64_t)sizeof *block; i++)
            EXPECT(block[i].rank == origin && block[i].place == i);
    }
}

static void exchange_everything(pc_job *job, void *unused)
{
    (void)unused;
    check_reductions(job);
    check_gather(job);
    check_route(job);
    check_ring(job);
}

static void exchange_in_pieces(const struct team *team, void *unused)
{
    const int64_t chunks[] = {8, 50, 111, 1 << 30};
    for (int64_t i = 0; i < PC_LENGTH(chunks); i++) {
        describe_case("%d ranks, pieces of %" PRId64, team->ranks, chunks[i]);
        team->comm->chunk_bytes = chunks[i];
        RUN_JOB(team, exchange_everything, unused);
    }
}

static void exchanges_deliver(const struct team *team)
{
    for (int ranks = 1; ranks <= team->ranks; ranks++)
        on_ranks(ranks, exchange_in_pieces, NULL);
}

static void exchanges_survive_each_failed_allocation(const struct team *team)
{
    for (int64_t turn = 0;; turn++) {
        set_allocation_countdown(team->rank == 2 ? turn : -1);
        const pc_status status = pc_run(team->comm, "test", exchange_everything, NULL);
        set_allocation_countdown(-1);
        if (status == PC_OK) {
            EXPECT(turn > 10);
            return;
        }
        EXPECT_ERROR(status, PC_ERROR_MEMORY, "rank 2 ran out");
    }
}

static void check_statistics(pc_job *job, void *unused)
{
    (void)unused;
    enum { COUNT = 101 };
    uint64_t state = 1;
    pc_entry sorted[COUNT];
    double values[COUNT];
    int64_t count = 0;
    for (int i = 0; i < COUNT; i++) {
        const double value = i % 2 ? round(random_normal(&state)) : random_normal(&state) * 1e9;
        sorted[i] = (pc_entry){value, i};
        if (i * i % 7 % job->ranks == job->rank)
            values[count++] = value;
    }
    pc_sort(sorted, COUNT);
    for (int place = 0; place < COUNT; place += 10)
        EXPECT_NEAR(pc_order_statistic(job, values, count, place), sorted[place].key, 0);
    for (int sixteenths = 0; sixteenths <= 16; sixteenths++) {
        const double position = sixteenths / 16.0 * (COUNT - 1);
        const double lower = sorted[(int)position].key;
        const double upper = sorted[(int)ceil(position)].key;
        EXPECT_NEAR(pc_quantile(job, values, count, sixteenths / 16.0),
                    lower + (position - floor(position)) * (upper - lower), 0);
    }
    EXPECT(isnan(pc_quantile(job, values, 0, 0.5)));

    const double terms[] = {job->rank == 0 ? 0x1p80 : 0, 0.25,
                            job->rank == job->ranks - 1 ? -0x1p80 : 0};
    EXPECT_NEAR(pc_total(job, terms, PC_LENGTH(terms)), 0.25 * job->ranks, 0);
    EXPECT_NEAR(pc_total(job, NULL, 0), 0, 0);
}

static void run_statistics(const struct team *team, void *unused)
{
    RUN_JOB(team, check_statistics, unused);
}

static void statistics_ignore_placement(const struct team *team)
{
    for (int ranks = 1; ranks <= team->ranks; ranks += 3)
        on_ranks(ranks, run_statistics, NULL);
}

static void check_order(pc_job *job, void *unused)
{
    (void)unused;
    enum { COUNT = 3000 };
    uint64_t state = 2;
    int64_t keys[COUNT];
    for (int i = 0; i < COUNT; i++)
        keys[i] = random_below(&state, 8) << random_below(&state, 61);
    const int32_t *order = pc_order_by(job, keys, COUNT);
    for (int i = 1; i < COUNT; i++)
        EXPECT(keys[order[i - 1]] < keys[order[i]] ||
               (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
}

static void orders_are_stable(const struct team *team)
{
    RUN_JOB(team, check_order, NULL);
}

int main(void)
{
    const struct test tests[] = {
        TEST(exchanges_deliver, RANKS), TEST(exchanges_survive_each_failed_allocation, 3),
        TEST(statistics_ignore_placement, RANKS), TEST(orders_are_stable, 1)};
    return run_tests("exchanges", tests, PC_LENGTH(tests));
}
