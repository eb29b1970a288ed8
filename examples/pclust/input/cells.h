/* The cells of one line of delimited text. */
#ifndef DRIVER_CELLS_H
#define DRIVER_CELLS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SEPARATOR_SPACES = ' ', /* any run of spaces and tabs */
    SEPARATOR_NONE = '\n'   /* the line is one cell */
};

struct cells {
    char **texts; /* without quotes, or spaces around them */
    int64_t count;
    int64_t filled; /* the count without the empty cells at the end */
    int64_t capacity;
};

/* Splits `line` in place. Returns false if a quote is misplaced or left open. */
bool cells_split(struct cells *cells, char *line, char separator);

bool is_comment(const char *line);

#endif
