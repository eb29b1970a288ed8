/* Preloaded into the tests under MPICH, which start more ranks than there are cores.
 *
 * Debian's MPICH waits by polling UCX and was built never to yield, whatever
 * MPIR_CVAR_POLLS_BEFORE_YIELD says. A waiting rank then burns its whole time slice while the rank
 * that it waits for has no core, and each collective takes milliseconds.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

struct ucp_worker;

unsigned ucp_worker_progress(struct ucp_worker *worker);

unsigned ucp_worker_progress(struct ucp_worker *worker)
{
    static _Thread_local unsigned (*poll_once)(struct ucp_worker *);
    if (poll_once == NULL)
        *(void **)&poll_once = dlsym(RTLD_NEXT, "ucp_worker_progress");

    unsigned events = poll_once(worker);
    if (events == 0)
        sched_yield();
    return events;
}
