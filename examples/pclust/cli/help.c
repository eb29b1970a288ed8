#include "cli/help.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { HELP_COLUMN = 29, LINE_WIDTH = 80 };

static void print_entry(const char *term, const char *meaning)
{
    int column = printf("  %-*s", HELP_COLUMN - 3, term);
    char *rest = text_copy(meaning);
    while (rest) {
        const char *word = strsep(&rest, " ");
        if (column + 1 + (int)strlen(word) > LINE_WIDTH)
            column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        column += printf(" %s", word);
    }
    printf("\n");
}

static const char *default_of(const struct setting *setting)
{
    if (setting->required)
        return " (required)";
    if (setting->choice && *setting->choice >= 0)
        return text_format(" (default %s)", setting->choices[*setting->choice]);
    if (setting->integer && *setting->integer >= setting->minimum)
        return text_format(" (default %" PRId64 ")", *setting->integer);
    if (setting->real && !isnan(*setting->real))
        return text_format(" (default %g)", *setting->real);
    return "";
}

static void print_setting(const struct setting *setting)
{
    const char *meaning = setting->help;
    if (setting->choice)
        meaning = text_format("%s: %s", meaning, list_in_words(setting->choices, "or"));
    print_entry(text_format("--%s %s", setting->name, setting->flag ? "" : setting->placeholder),
                text_format("%s%s", meaning, default_of(setting)));
}

void help_for_program(const struct command *const *commands)
{
    if (process_rank() == 0) {
        printf("Usage: [mpirun -n RANKS] pclust COMMAND [options]\n\nCommands:\n");
        for (; *commands; commands++)
            print_entry((*commands)->name, (*commands)->purpose);
        printf("\npclust COMMAND --help lists its options; pclust --version names the release.\n");
    }
    finish();
}

void help_for_command(const struct command *command)
{
    if (process_rank() == 0) {
        printf("Usage: pclust %s %s [options]\n", command->name, command->operand);
        printf("%s.\n\nExample:\n  %s\n", command->purpose, command->example);
        for (const struct setting_group *const *group = command->groups; *group; group++) {
            printf("\n%s:\n", (*group)->title);
            for (const struct setting *setting = (*group)->settings; setting->name; setting++)
                print_setting(setting);
        }
        printf("\n--out receives summary.json, %s.\n", list_in_words(command->outputs, "and"));
    }
    finish();
}
