/* Rank 0's progress, on stderr: a bar on a terminal, and lines where there is none, as under
 * mpirun. A short run shows nothing. */
#ifndef DRIVER_PROGRESS_H
#define DRIVER_PROGRESS_H

#include <stdint.h>

/* Starts the clock. Without this call nothing is shown. */
void progress_enable(void);

/* May be called often. `objective` is NaN where there is none. */
void progress_show(const char *phase, int64_t done, int64_t total, double objective);

/* Wipes the bar, to make way for other text. */
void progress_clear(void);

#endif
