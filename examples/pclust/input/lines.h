/* A text file, a line at a time. Lines are known by their offsets, and are only counted for a
 * message, so that no rank need read what comes before its part. */
#ifndef DRIVER_LINES_H
#define DRIVER_LINES_H

#include "base/file.h"
#include "base/process.h"

struct lines {
    const struct file *file;
    char newline;
    char *text; /* the current line without its ending, which the caller may change */
    size_t capacity;
    int64_t start; /* of the current line */
    int64_t next;
    int64_t end; /* no line that starts here or later is read */
    int64_t share_start;
    int64_t read_count;
};

/* Starts at the first line, after any byte-order mark. */
struct lines *lines_open(const struct file *file);

/* Goes to this rank's share of the lines from offset `start` on. */
void lines_take_share(struct lines *lines, int64_t start);

/* Moves to the next line that is not blank, if there is one. */
bool lines_next(struct lines *lines);

/* Returns "PATH, line N" for the line that starts at this offset. */
const char *lines_place(const struct lines *lines, int64_t line_start);

/* Fails, naming the current line. */
#define LINES_FAIL(lines, format, ...)                                                             \
    fail("%s: " format, lines_place(lines, (lines)->start), __VA_ARGS__)

#endif
