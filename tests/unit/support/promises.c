#include "support/promises.h"

#include "parallel/machine.h"

static uint64_t hash_bytes(uint64_t hash, const void *bytes, int64_t count, size_t size)
{
    for (size_t i = 0; bytes != NULL && i < (size_t)count * size; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot see a number's bytes */
        hash = pc_hash(hash + 1, ((const unsigned char *)bytes)[i]);
    return hash;
}

void digest_common(struct digest *digest, const void *bytes, int64_t count, size_t size)
{
    digest->common = hash_bytes(digest->common, bytes, count, size);
}

void digest_row(struct digest *digest, int64_t row, const void *bytes, int64_t count, size_t size)
{
    digest->rows += hash_bytes(pc_hash(1, (uint64_t)row), bytes, count, size);
}

/* Destroys the result. */
static uint64_t fingerprint(const struct share *share, const struct subject *subject,
                            pc_result *result)
{
    struct digest digest = {0, 0};
    const int64_t counts[] = {pc_result_clusters(result), pc_result_iterations(result),
                              pc_result_ending(result)};
    digest_common(&digest, counts, PC_LENGTH(counts), sizeof *counts);
    digest_common(&digest, pc_result_sizes(result), counts[0], sizeof(int64_t));
    digest_common(&digest, pc_result_centers(result), counts[0] * share->sample->dims,
                  sizeof(double));
    for (int64_t i = 0; pc_result_labels(result) != NULL && i < share->count; i++)
        digest_row(&digest, share->rows[i], pc_result_labels(result) + i, 1, sizeof(int64_t));
    for (int64_t i = 0; pc_result_distances(result) != NULL && i < share->count; i++)
        digest_row(&digest, share->rows[i], pc_result_distances(result) + i, 1, sizeof(double));
    if (subject->digest != NULL)
        subject->digest(share, result, &digest);
    pc_result_destroy(result);

    uint64_t first_rank = digest.common;
    MPI_Bcast(&first_rank, 1, MPI_UINT64_T, 0, share->team->mpi);
    EXPECT_MSG(first_rank == digest.common, "the ranks hold different results");
    MPI_Allreduce(MPI_IN_PLACE, &digest.rows, 1, MPI_UINT64_T, MPI_SUM, share->team->mpi);
    return pc_hash(digest.common, digest.rows);
}

static uint64_t solve_and_fingerprint(const struct share *share, const struct subject *subject)
{
    pc_result *result = NULL;
    REQUIRE_OK(subject->solve(share, subject->options, &result));
    return fingerprint(share, subject, result);
}

struct layout {
    int ranks;
    int threads;
    enum dealing dealing;
    int64_t chunk_bytes; /* 0 for the usual */
};

struct trial {
    const struct sample *sample;
    const struct subject *subject;
    struct layout layout;
    int level; /* -1 for the best */
    uint64_t fingerprint;
};

static void run_trial(const struct team *team, void *context)
{
    struct trial *trial = context;
    REQUIRE_OK(pc_comm_set_threads(team->comm, trial->layout.threads));
    if (trial->layout.chunk_bytes > 0)
        team->comm->chunk_bytes = trial->layout.chunk_bytes;
    /* Only the last rank is held back, as when a cluster mixes processors. */
    if (trial->level >= 0 && team->rank == team->ranks - 1)
        team->comm->level = (pc_level)trial->level;
    const struct share share = deal(team, trial->sample, trial->layout.dealing);
    trial->fingerprint = solve_and_fingerprint(&share, trial->subject);
    pc_dataset_destroy(share.dataset);
}

static void expect_fingerprint(struct trial trial, uint64_t wanted)
{
    trial.fingerprint = wanted; /* stands on the ranks that take no part */
    on_ranks(trial.layout.ranks, run_trial, &trial);
    EXPECT_MSG(trial.fingerprint == wanted,
               "other bits on %d ranks, %d threads, dealing %d, level %d", trial.layout.ranks,
               trial.layout.threads, trial.layout.dealing, trial.level);
}

void expect_same_bits(const struct sample *sample, const struct subject *subject)
{
    static const struct layout layouts[] = {
        {1, 3, DEAL_SHUFFLED, 0},    {2, 1, DEAL_EVENLY, 0},   {2, 3, DEAL_ALL_TO_LAST, 0},
        {3, 1, DEAL_UNEVENLY, 1000}, {3, 3, DEAL_SHUFFLED, 0}, {7, 1, DEAL_SHUFFLED, 0},
        {7, 1, DEAL_UNEVENLY, 0}};
    struct trial trial = {sample, subject, {1, 1, DEAL_EVENLY, 0}, -1, 0};
    on_ranks(1, run_trial, &trial);
    MPI_Bcast(&trial.fingerprint, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);

    for (int64_t i = 0; i < PC_LENGTH(layouts); i++) {
        trial.layout = layouts[i];
        expect_fingerprint(trial, trial.fingerprint);
    }
    for (trial.level = 0; trial.level < PC_LEVEL_COUNT; trial.level++) {
        for (int ranks = 1; ranks <= 2 && pc_level_is_supported((pc_level)trial.level); ranks++) {
            trial.layout = (struct layout){ranks, 1, DEAL_EVENLY, 0};
            expect_fingerprint(trial, trial.fingerprint);
        }
    }
}

enum { FAULTY_RANK = 1 };

static bool on_faulty_rank(const struct team *team, bool fact)
{
    int shared = fact;
    MPI_Bcast(&shared, 1, MPI_INT, FAULTY_RANK, team->mpi);
    return shared;
}

static void fail_each_allocation(const struct share *share, const struct subject *subject)
{
    const int64_t blocks = live_blocks();
    for (int64_t turn = 0;; turn++) {
        pc_result *result = (pc_result *)share; /* anything but NULL */
        set_allocation_countdown(share->team->rank == FAULTY_RANK ? turn : -1);
        const pc_status status = subject->solve(share, subject->options, &result);
        if (on_faulty_rank(share->team, set_allocation_countdown(-1) >= 0)) {
            REQUIRE_OK(status);
            EXPECT_MSG(turn > 0, "no allocation was made to fail");
            pc_result_destroy(result);
            return;
        }
        describe_case("allocation %" PRId64, turn);
        EXPECT_ERROR(status, PC_ERROR_MEMORY, "rank 1 ran out of memory");
        EXPECT(result == NULL);
        EXPECT_EQ(live_blocks(), blocks);
    }
}

struct interruption {
    int64_t countdown;
    pc_progress_answer answer;
};

static pc_progress_answer interrupt(const pc_progress *progress, void *context)
{
    struct interruption *interruption = context;
    EXPECT(progress->size == sizeof *progress && progress->phase[0] != '\0');
    EXPECT(progress->done >= 0 && progress->done <= progress->total);
    return interruption->countdown-- == 0 ? interruption->answer : PC_PROGRESS_CONTINUE;
}

static void interrupt_each_report(const struct share *share, const struct subject *subject,
                                  pc_progress_answer answer)
{
    const int64_t blocks = live_blocks();
    struct interruption interruption = {-1, answer};
    if (share->team->rank == FAULTY_RANK)
        pc_comm_set_progress(share->team->comm, interrupt, &interruption);
    for (int64_t turn = 0; on_faulty_rank(share->team, interruption.countdown < 0); turn++) {
        describe_case("answer %d to report %" PRId64, answer, turn);
        interruption.countdown = turn;
        pc_result *result = NULL;
        const pc_status status = subject->solve(share, subject->options, &result);
        const bool was_asked = on_faulty_rank(share->team, interruption.countdown < 0);
        EXPECT_MSG(was_asked || turn > 0, "the solve reports no progress");
        if (was_asked && answer == PC_PROGRESS_CANCEL) {
            EXPECT_ERROR(status, PC_CANCELLED, "rank 1 cancelled");
            EXPECT(result == NULL);
        } else {
            REQUIRE_OK(status);
            fingerprint(share, subject, result);
        }
        EXPECT_EQ(live_blocks(), blocks);
    }
    pc_comm_set_progress(share->team->comm, NULL, NULL);
}

void expect_to_survive_faults(const struct team *team, const struct sample *sample,
                              const struct subject *subject)
{
    const struct share share = deal(team, sample, DEAL_SHUFFLED);
    const uint64_t before = solve_and_fingerprint(&share, subject);
    fail_each_allocation(&share, subject);
    interrupt_each_report(&share, subject, PC_PROGRESS_CANCEL);
    interrupt_each_report(&share, subject, PC_PROGRESS_STOP);
    EXPECT_MSG(solve_and_fingerprint(&share, subject) == before, "the faults left a trace");
    pc_dataset_destroy(share.dataset);
}
