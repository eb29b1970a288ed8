/* What all commands share: the library's communicator, the timing and the report. */
#ifndef DRIVER_RUN_H
#define DRIVER_RUN_H

#include <pclust.h>

#include "cli/options.h"
#include "input/input.h"

extern const struct setting_group run_settings;   /* --seed and --quiet */
extern const struct setting_group solve_settings; /* --threads, --memory and --time-limit */

/* Called by main(), around the command. */
void run_start(const struct command *command);
_Noreturn void run_finish(void);

pc_comm *run_comm(void);
uint64_t run_seed(void);
void run_set_default_seed(int64_t value);

/* Collective. These stand directly around the solve call, and time it. The second fails unless
 * the solve succeeded, and destroys `result`, which may be NULL, when the process ends. */
void run_begin_solve(void);
void run_end_solve(pc_status status, pc_result *result);

/* Collective. Writes `labels`, and adds the number of clusters to the summary, with their quality
 * if --truth was given. */
void run_report_labels(const struct input *input, const int64_t *labels, int64_t clusters);

/* Adds the iterations to the summary, and whether they converged. */
void run_report_iterations(const pc_result *result);

#endif
