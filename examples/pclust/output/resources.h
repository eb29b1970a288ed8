#ifndef DRIVER_RESOURCES_H
#define DRIVER_RESOURCES_H

#include <pclust.h>

/* Collective. Adds the ranks, threads, kernels and peak memory to the summary, with a note if the
 * launcher's binding left processors idle. */
void resources_report(const pc_comm *comm);

#endif
