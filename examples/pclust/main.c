/* pclust: libpclust from the command line, and an example of a host program. */
#include <stdio.h>
#include <string.h>

#include "base/process.h"
#include "cli/help.h"
#include "cli/suggest.h"
#include "command_list.h"
#include "run.h"

#define DECLARATION(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
#define NAME(name) #name,

FOR_EACH_COMMAND(DECLARATION)
static const struct command *const commands[] = {FOR_EACH_COMMAND(ADDRESS) NULL};
static const char *const command_names[] = {FOR_EACH_COMMAND(NAME) NULL};

static void answer_program_options(const char *argument)
{
    if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)
        help_for_program(commands);
    if (strcmp(argument, "--version") == 0) {
        if (process_rank() == 0)
            printf("pclust %s\n", pc_version());
        finish();
    }
}

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
    }
    const char *hint = suggest(name, "", command_names);
    fail_usage("there is no command '%s'%s", name, *hint ? hint : "; see pclust --help");
}

int main(int argc, char **argv)
{
    process_start(&argc, &argv);
    if (argc < 2)
        fail_usage("name a command: %s; see pclust --help", list_in_words(command_names, "or"));
    answer_program_options(argv[1]);

    const struct command *command = find_command(argv[1]);
    if (command->set_defaults)
        command->set_defaults();
    const char *operand = options_parse(command, argc - 1, argv + 1);

    run_start(command);
    command->run(operand);
    run_finish();
}
