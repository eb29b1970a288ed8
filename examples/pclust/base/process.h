/* How the ranks start, fail and finish together.
 *
 * Any rank may call fail() at any time, and it does not return. It waits in the agreement that the
 * other ranks reach next, so one rule keeps a run from hanging: call agree() before communicating.
 * REQUIRE() and the functions of exchange.h do so themselves.
 */
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include <pclust.h>

#define PRINTF_LIKE(position)                                                                      \
    __attribute__((format(printf, position, (position) + 1), nonnull(position)))

void process_start(int *argc, char ***argv);
int process_rank(void);
int process_count(void);

/* Collective. Returns only if no rank has failed. */
void agree(void);

/* Ends all ranks with status 1, or 2 for wrong usage. The lowest failing rank prints its cause. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* Collective. Ends all ranks with status 0, unless one has failed. */
_Noreturn void finish(void);

/* Runs `action` when the process ends in any of these ways, while MPI is up; latest first. */
void at_finish(void (*action)(void *), void *subject);

/* Fails with the library's message unless `status` is PC_OK. */
void require_success(pc_status status);

/* Collective. Makes a collective call into the library, which must succeed. */
#define REQUIRE(call) (agree(), require_success(call))

#endif
