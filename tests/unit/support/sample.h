/* Test data. Every rank makes the whole of a sample, and wraps its share of it. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "support/harness.h"

struct sample {
    int64_t count;
    int64_t dims; /* `count` for a matrix */
    double *values;
    bool as_floats; /* wrap it as PC_F32; see round_to_floats */
    pc_metric metric;
    const double *box;
    const double *weights;
    const uint8_t *masked;
    pc_matrix_kind kind; /* 0 for points */
    bool sparse;         /* wrap only a matrix's finite entries */
};

/* Seeded streams, for tests alone. */
double random_unit(uint64_t *state);
double random_normal(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);

struct sample sample_of(const double *values, int64_t count, int64_t dims);
struct sample uniform_sample(uint64_t seed, int64_t count, int64_t dims);

/* Row i lies about centre i mod `centers`, which are standard normal. */
struct sample blob_sample(uint64_t seed, int64_t count, int64_t dims, int64_t centers,
                          double spread);

/* Whole numbers below `levels`, so with many ties and duplicates. */
struct sample grid_sample(uint64_t seed, int64_t count, int64_t dims, int64_t levels);

/* The plain distances between all rows, as a matrix of PC_DISTANCES. */
struct sample distance_matrix(const struct sample *points);

void round_to_floats(struct sample *sample);

/* The sample's metric in its box, by the textbook formula. */
double plain_distance(const struct sample *sample, const double *a, const double *b);

static inline double *row_of(const struct sample *sample, int64_t row)
{
    return sample->values + row * sample->dims;
}

/* How rows are dealt to ranks. Shuffled rows carry their numbers as ids; the others get the same
 * ids by default. */
enum dealing { DEAL_EVENLY, DEAL_UNEVENLY, DEAL_ALL_TO_LAST, DEAL_SHUFFLED };

struct share {
    const struct team *team;
    const struct sample *sample;
    int64_t count;
    const int64_t *rows; /* of the sample */
    pc_dataset *dataset; /* the caller destroys it */
};

/* Collective. */
struct share deal(const struct team *team, const struct sample *sample, enum dealing dealing);

/* This rank's part of an array with `size` bytes for each of the sample's rows. */
void *share_of(const struct share *share, const void *whole, size_t size);

/* Collective. The reverse: the whole array, on every rank. */
void *whole_of(const struct share *share, const void *part, size_t size);

#endif
