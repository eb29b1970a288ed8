/* Each of these prints on rank 0, and finishes. */
#ifndef DRIVER_HELP_H
#define DRIVER_HELP_H

#include "cli/options.h"

_Noreturn void help_for_program(const struct command *const *commands);
_Noreturn void help_for_command(const struct command *command);

#endif
