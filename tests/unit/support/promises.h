/* The promises that every solve makes, as checks that any solve can be plugged into. */
#ifndef TESTS_PROMISES_H
#define TESTS_PROMISES_H

#include "support/sample.h"

/* A fingerprint of a result that does not depend on which rank holds which row. */
struct digest {
    uint64_t common; /* of what all ranks hold alike */
    uint64_t rows;   /* summed over rows, and later over ranks */
};

void digest_common(struct digest *digest, const void *bytes, int64_t count, size_t size);

/* Adds what belongs to the sample's row `row`. */
void digest_row(struct digest *digest, int64_t row, const void *bytes, int64_t count, size_t size);

struct subject {
    pc_status (*solve)(const struct share *share, const void *options, pc_result **result);
    const void *options;

    /* Adds what the readers of pclust/result.h do not cover. It may be collective, or NULL. */
    void (*digest)(const struct share *share, const pc_result *result, struct digest *digest);
};

enum { SAME_BITS_RANKS = 7, FAULT_RANKS = 3 };

/* For a team of SAME_BITS_RANKS. The result is the same on 1, 2, 3 and 7 ranks, on 1 and 3 threads,
 * however the rows are dealt, with tiny messages, and at every kernel level that runs here. */
void expect_same_bits(const struct sample *sample, const struct subject *subject);

/* For a team of FAULT_RANKS. Fails each of one rank's allocations in turn, then cancels, and then
 * stops, at each of its progress reports. All ranks must get the same outcome, nothing may leak,
 * and the same handles must then give the right result. Keep the sample small. */
void expect_to_survive_faults(const struct team *team, const struct sample *sample,
                              const struct subject *subject);

#endif
