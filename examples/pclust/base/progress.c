#include "base/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/process.h"

#define BAR "===================="
#define WIPE_LINE "\r\033[K"

static const double silent_seconds = 2;
static const double redraw_seconds = 0.2;

static double start_time;
static double next_time = INFINITY;
static bool bar_is_drawn;

void progress_enable(void)
{
    start_time = MPI_Wtime();
    if (process_rank() == 0)
        next_time = start_time + silent_seconds;
}

void progress_show(const char *phase, int64_t done, int64_t total, double objective)
{
    double now = MPI_Wtime();
    if (now < next_time)
        return;
    double elapsed = now - start_time;
    bar_is_drawn = isatty(STDERR_FILENO);
    /* Lines grow rarer, so that a day's run does not flood its log. */
    next_time = now + (bar_is_drawn ? redraw_seconds : fmax(silent_seconds, elapsed / 10));

    int width = (int)sizeof BAR - 1;
    int filled = (int)(width * fmin(1, (double)done / fmax(1, (double)total)));
    char detail[32] = "";
    if (!isnan(objective))
        (void)snprintf(detail, sizeof detail, ", objective %.6g", objective);
    (void)fprintf(stderr, "%s%4.0f s [%-*.*s] %s: %" PRId64 " of %" PRId64 "%s%s",
                  bar_is_drawn ? WIPE_LINE : "", elapsed, width, filled, BAR, phase, done, total,
                  detail, bar_is_drawn ? "" : "\n");
}

void progress_clear(void)
{
    if (bar_is_drawn)
        (void)fputs(WIPE_LINE, stderr);
    bar_is_drawn = false;
}
