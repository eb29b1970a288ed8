#include "search/candidates.h"

enum { MOST_BINS = 1024 };

/* By a histogram, which needs no branch and comes near enough to the least such value. */
static float bound_of_wanted(const pc_candidate *candidates, int64_t count, int64_t wanted,
                             float limit)
{
    float least = INFINITY;
    float most = 0;
    for (int64_t i = 0; i < count; i++) {
        const float upper = candidates[i].bounds.upper;
        const float finite = upper < INFINITY ? upper : 0;
        least = upper < least ? upper : least;
        most = finite > most ? finite : most;
    }
    most = most < limit ? most : limit;
    if (!(least <= most))
        return limit;

    /* The bin after the last takes all that lie above `most`. */
    const int bins = (int)pc_min(count, MOST_BINS);
    const float scale = ((float)bins - 0.5F) / ((most - least) + 1e-30F);
    struct {
        int32_t size;
        float greatest;
    } histogram[MOST_BINS + 1];
    memset(histogram, 0, (size_t)(bins + 1) * sizeof *histogram);
    for (int64_t i = 0; i < count; i++) {
        const float upper = candidates[i].bounds.upper;
        const float place = (upper - least) * scale;
        const int bin = (int)(place < (float)bins ? place : (float)bins);
        histogram[bin].size++;
        histogram[bin].greatest = upper > histogram[bin].greatest ? upper : histogram[bin].greatest;
    }
    for (int bin = 0; bin < bins; bin++) {
        wanted -= histogram[bin].size;
        if (wanted <= 0)
            return histogram[bin].greatest < limit ? histogram[bin].greatest : limit;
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
