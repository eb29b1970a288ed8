#include "affinity/dense.h"

double *dense_similarities(const struct sample *sample)
{
    struct sample matrix = *sample;
    if (sample->kind == 0) {
        if (sample->metric == PC_EUCLIDEAN)
            matrix.metric = PC_SQUARED_EUCLIDEAN;
        matrix = distance_matrix(&matrix);
    }
    const int64_t n = sample->count;
    double *s = test_alloc(n * n, sizeof *s);
    for (int64_t i = 0; i < n * n; i++)
        if (i / n != i % n)
            s[i] = matrix.kind == PC_DISTANCES ? -matrix.values[i] : matrix.values[i];
    return s;
}

struct matrices {
    int64_t n;
    double damping;
    double *s;
    double *r;
    double *a;
};

static void update_responsibilities(const struct matrices *m)
{
    for (int64_t row = 0; row < m->n * m->n; row += m->n) {
        double best = -INFINITY;
        double second = -INFINITY;
        int64_t best_place = row;
        for (int64_t at = row; at < row + m->n; at++) {
            const double offer = m->a[at] + m->s[at];
            second = pc_greater(second, pc_lesser(offer, best));
            best_place = offer > best ? at : best_place;
            best = pc_greater(best, offer);
        }
        for (int64_t at = row; at < row + m->n; at++)
            m->r[at] = m->damping * m->r[at] +
                       (1 - m->damping) * (m->s[at] - (at == best_place ? second : best));
    }
}

static void update_availabilities(const struct matrices *m)
{
    const int64_t n = m->n;
    for (int64_t k = 0; k < n; k++) {
        double support = 0;
        for (int64_t i = 0; i < n; i++)
            support += i == k ? 0 : pc_greater(m->r[i * n + k], 0);
        for (int64_t i = 0; i < n; i++) {
            const double others = support - pc_greater(m->r[i * n + k], 0);
            const double target = i == k ? support : pc_lesser(m->r[k * n + k] + others, 0);
            m->a[i * n + k] = m->damping * m->a[i * n + k] + (1 - m->damping) * target;
        }
    }
}

static void assign(const struct matrices *m, const bool *is_exemplar, struct dense_outcome *outcome)
{
    outcome->clusters = 0;
    outcome->net_similarity = 0;
    for (int64_t k = 0; k < m->n; k++)
        if (is_exemplar[k])
            outcome->exemplars[outcome->clusters++] = k;
    for (int64_t i = 0; i < m->n; i++) {
        const double *s = m->s + i * m->n;
        int64_t best = 0;
        for (int64_t j = 0; j < outcome->clusters; j++) {
            const int64_t k = outcome->exemplars[j];
            if (is_exemplar[i] ? k == i : s[k] > s[outcome->exemplars[best]])
                best = j;
        }
        outcome->labels[i] = best;
        outcome->net_similarity += s[outcome->exemplars[best]];
    }
}

static void elect(const struct matrices *m, const struct dense_outcome *outcome, bool *is_exemplar)
{
    memset(is_exemplar, 0, (size_t)m->n);
    for (int64_t cluster = 0; cluster < outcome->clusters; cluster++) {
        int64_t winner = 0;
        double highest = -INFINITY;
        for (int64_t k = 0; k < m->n; k++) {
            double sum = outcome->labels[k] == cluster ? 0 : -INFINITY;
            for (int64_t i = 0; i < m->n; i++)
                sum += outcome->labels[i] == cluster ? m->s[i * m->n + k] : 0;
            winner = sum > highest ? k : winner;
            highest = pc_greater(highest, sum);
        }
        is_exemplar[winner] = true;
    }
}

struct dense_outcome dense_affinity(const struct sample *sample, const double *preferences,
                                    const pc_affinity_options *options)
{
    const int64_t n = sample->count;
    const struct matrices m = {n, options->damping, dense_similarities(sample),
                               test_alloc(n * n, sizeof(double)),
                               test_alloc(n * n, sizeof(double))};
    for (int64_t i = 0; sample->weights != NULL && i < n * n; i++)
        m.s[i] *= sample->weights[i / n];
    for (int64_t k = 0; k < n; k++)
        m.s[k * n + k] = preferences[k];

    struct dense_outcome outcome = {.exemplars = test_alloc(n, sizeof(int64_t)),
                                    .labels = test_alloc(n, sizeof(int64_t))};
    bool *is_exemplar = test_alloc(n, sizeof *is_exemplar);
    for (int64_t standing = 0;
         !outcome.converged && outcome.iterations < options->max_iterations;) {
        update_responsibilities(&m);
        update_availabilities(&m);
        bool any = false;
        standing++;
        for (int64_t k = 0; k < n; k++) {
            const bool now = m.a[k * n + k] + m.r[k * n + k] > 0;
            standing = now != is_exemplar[k] ? 1 : standing;
            is_exemplar[k] = now;
            any |= now;
        }
        outcome.converged = ++outcome.iterations > options->stable_iterations && any &&
                            standing >= options->stable_iterations;
    }
    assign(&m, is_exemplar, &outcome);
    elect(&m, &outcome, is_exemplar);
    assign(&m, is_exemplar, &outcome);
    return outcome;
}
