/* Neighbour search by a plain double loop, and the comparison of a result with it. */
#ifndef TESTS_NEIGHBORS_LOOP_H
#define TESTS_NEIGHBORS_LOOP_H

#include "support/sample.h"

struct search_case {
    const struct sample *references;
    const struct sample *queries; /* NULL for the references among themselves */
    pc_neighbors_options options; /* its radii are for the whole sample of queries */
    enum dealing dealing;
    bool by_index;
};

/* Collective. `asked` is the share of the queries, or of the references if there are none. */
pc_status run_search(const struct search_case *search, const struct share *references,
                     const struct share *asked, pc_result **result);

/* Where a row's neighbours lie in the result's arrays. Returns how many places it has. */
int64_t places_of(const pc_result *result, int64_t k, int64_t row, int64_t *first);

/* Collective. The ids and the distances must be the loop's, bit for bit. */
void expect_as_the_loop(const struct team *team, const struct search_case *search);

#endif
