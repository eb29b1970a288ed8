/* The first lines of delimited text, from which every rank works out the same layout. */
#ifndef DRIVER_TEXT_SAMPLE_H
#define DRIVER_TEXT_SAMPLE_H

#include "input/cells.h"
#include "input/lines.h"

struct sample_line {
    const char *text;
    int64_t start;
    int64_t next;
    char *split_text; /* a copy, which the cells point into */
    struct cells cells;
};

/* How many of a column's cells hold what. */
struct tally {
    int numbers;
    int decimals; /* numbers with a decimal mark */
    int texts;
};

struct sample {
    struct sample_line *lines; /* neither blank nor comments */
    int count;
    char separator;
    int64_t columns;
    struct tally *tallies;
};

/* Reads on from the current line. A separator of 0 is to be worked out. */
struct sample sample_take(struct lines *lines, char separator);

bool sample_has_numbers_in(const struct sample *sample, int64_t column);
bool sample_has_text_in(const struct sample *sample, int64_t column);

/* Counts the cells that are numbers. */
int64_t numbers_among(const struct cells *cells);

#endif
