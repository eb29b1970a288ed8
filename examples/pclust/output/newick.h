#ifndef DRIVER_NEWICK_H
#define DRIVER_NEWICK_H

#include "input/input.h"

/* Collective. Writes a whole tree to the --out folder, if there is one. Leaves carry their rows'
 * names, or else their numbers, and a branch is as long as the heights at its ends differ. */
void newick_write(const char *file, const pc_result *tree, const struct input *input);

#endif
