#include "cli/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance, ignoring case. */
static int edit_distance(const char *from, const char *to)
{
    int length = (int)strlen(to);
    int *row = allocate(length + 1, sizeof *row);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int differs = tolower((unsigned char)*from) != tolower((unsigned char)to[j - 1]);
            int best = smaller(diagonal + differs, smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    int distance = row[length];
    release(row);
    return distance;
}

const char *suggest(const char *typed, const char *prefix, const char *const *names)
{
    int length = (int)strlen(typed);
    int best_distance = length < 3 ? 2 : 2 + (length + 1) / 5;
    const char *best = NULL;
    for (; *names; names++) {
        int distance = edit_distance(typed, *names);
        if (length >= 3 && strstr(*names, typed))
            distance = smaller(distance, 1);
        if (distance < best_distance) {
            best_distance = distance;
            best = *names;
        }
    }
    return best ? text_format("; did you mean %s%s?", prefix, best) : "";
}
