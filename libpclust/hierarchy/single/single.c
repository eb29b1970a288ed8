#include "hierarchy/single/single.h"

pc_merges pc_single_linkage(pc_job *job, const pc_leaves *leaves)
{
    (void)leaves;
    pc_fail(job, PC_ERROR_ARGUMENT, "single linkage is not available yet");
}
