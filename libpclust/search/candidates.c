#include "search/candidates.h"

enum { MOST_BINS = 1024, OVERFLOW_BINS = 8 };

/* Upper bounds are not negative, so they are ordered as their bits are. */
static inline int32_t bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* By a histogram, which needs no branch and comes near enough to the least such value. */
static float bound_of_wanted(const pc_candidate *candidates, int64_t count, int64_t wanted,
                             float limit)
{
    int64_t least = INT32_MAX;
    int64_t most = 0;
    for (int64_t i = 0; i < count; i++) {
        least = pc_min(least, bits_of(candidates[i].bounds.upper));
        most = pc_max(most, bits_of(candidates[i].bounds.upper));
    }
    most = pc_min(most, bits_of(limit));
    if (least < 0 || least > most)
        return limit;
    int shift = 0;
    while ((most - least) >> shift >= pc_min(2 * count, MOST_BINS))
        shift++;

    /* What lies past the last bin is spread over several more, so as not to queue for one. */
    const int64_t bins = ((most - least) >> shift) + 1;
    int32_t sizes[MOST_BINS + OVERFLOW_BINS];
    memset(sizes, 0, (size_t)(bins + OVERFLOW_BINS) * sizeof *sizes);
    for (int64_t i = 0; i < count; i++)
        sizes[pc_min((bits_of(candidates[i].bounds.upper) - least) >> shift,
                     bins + i % OVERFLOW_BINS)]++;
    for (int64_t bin = 0; bin < bins; bin++) {
        wanted -= sizes[bin];
        if (wanted <= 0) {
            const int32_t edge = (int32_t)pc_min(least + ((bin + 1) << shift) - 1, most);
            memcpy(&limit, &edge, sizeof limit);
            break;
        }
    }
    return limit;
}

int64_t pc_cut_candidates(pc_candidate *candidates, int64_t count, int64_t wanted, float *limit)
{
    const float bound =
        count < wanted ? *limit : bound_of_wanted(candidates, count, wanted, *limit);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const pc_candidate candidate = candidates[i];
        candidates[kept] = candidate;
        kept += candidate.bounds.lower <= bound;
    }
    *limit = bound;
    return kept;
}
