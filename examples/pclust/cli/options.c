#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/help.h"
#include "cli/suggest.h"

enum { MOST_SETTINGS = 128, OPERAND_CODE = 1, FIRST_SETTING_CODE = 256 };

/* The running command's settings, from all its groups. */
static const struct setting *settings[MOST_SETTINGS];
static const char *setting_names[MOST_SETTINGS + 1];
static bool given[MOST_SETTINGS];
static int setting_count;

bool parse_real(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool parse_integer(const char *text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

static bool parse_bytes(const char *text, int64_t *value)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += end[1] == 'i' ? 2 : 1;
    }
    if (!(bytes >= 1 && bytes < 0x1p63) || (*end && strcasecmp(end, "B") != 0))
        return false;
    *value = (int64_t)bytes;
    return true;
}

const char *list_in_words(const char *const *names, const char *conjunction)
{
    const char *words = names[0];
    for (int i = 1; names[i]; i++) {
        if (names[i + 1])
            words = text_format("%s, %s", words, names[i]);
        else
            words = text_format("%s %s %s", words, conjunction, names[i]);
    }
    return words;
}

int64_t option_choose(const char *subject, const char *text, const char *const *choices)
{
    for (int64_t i = 0; choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0)
            return i;
    }
    fail_usage("%s takes %s, not '%s'%s", subject, list_in_words(choices, "or"), text,
               suggest(text, "", choices));
}

static void store(const struct setting *setting, const char *text)
{
    const char *name = text_format("--%s", setting->name);
    if (setting->flag) {
        *setting->flag = true;
        return;
    }
    if (text[0] == '\0' || strncmp(text, "--", 2) == 0)
        fail_usage("%s needs a value", name);
    if (setting->text)
        *setting->text = text;
    if (setting->choice)
        *setting->choice = option_choose(name, text, setting->choices);
    if (setting->real && !parse_real(text, setting->real))
        fail_usage("%s takes a number, not '%s'", name, text);
    if (setting->bytes && !parse_bytes(text, setting->bytes))
        fail_usage("%s takes a size such as 512M or 4G, not '%s'", name, text);
    if (setting->integer &&
        (!parse_integer(text, setting->integer) || *setting->integer < setting->minimum))
        fail_usage("%s takes a whole number of at least %" PRId64 ", not '%s'", name,
                   setting->minimum, text);
}

/* Gathers the command's settings, and returns them in getopt's form. */
static const struct option *collect_settings(const struct command *command)
{
    struct option *options = allocate(MOST_SETTINGS + 2, sizeof *options);
    for (const struct setting_group *const *group = command->groups; *group; group++) {
        for (const struct setting *setting = (*group)->settings; setting->name; setting++) {
            if (setting_count == MOST_SETTINGS)
                fail("%s has too many options", command->name);
            int place = setting_count++;
            settings[place] = setting;
            setting_names[place] = setting->name;
            options[place] = (struct option){.name = setting->name,
                                             .has_arg = setting->flag == NULL,
                                             .val = FIRST_SETTING_CODE + place};
        }
    }
    options[setting_count] = (struct option){.name = "help", .val = 'h'};
    return options;
}

static _Noreturn void reject(const struct command *command, const char *argument)
{
    if (optopt >= FIRST_SETTING_CODE) {
        const struct setting *setting = settings[optopt - FIRST_SETTING_CODE];
        fail_usage("--%s %s value", setting->name, setting->flag ? "takes no" : "needs a");
    }
    char *typed = text_copy(argument);
    typed[strcspn(typed, "=")] = '\0';
    const char *hint = suggest(typed + strspn(typed, "-"), "--", setting_names);
    fail_usage("%s has no option %s%s", command->name, typed,
               *hint ? hint : text_format("; see pclust %s --help", command->name));
}

static const char *take_operand(const struct command *command, const char *operand,
                                const char *argument)
{
    if (operand)
        fail_usage("%s takes one %s, but got '%s' and '%s'", command->name, command->operand,
                   operand, argument);
    return argument;
}

static void require_complete(const struct command *command, const char *operand)
{
    if (!operand)
        fail_usage("%s needs %s, as in: %s", command->name, command->operand, command->example);
    for (int i = 0; i < setting_count; i++) {
        if (settings[i]->required && !given[i])
            fail_usage("%s needs --%s %s", command->name, settings[i]->name,
                       settings[i]->placeholder);
    }
}

const char *options_parse(const struct command *command, int argc, char **argv)
{
    const struct option *options = collect_settings(command);
    const char *operand = NULL;
    for (;;) {
        /* The dash keeps the arguments in order, and the colon keeps getopt from printing. */
        const char *argument = argv[optind];
        int code = getopt_long(argc, argv, "-:h", options, NULL);
        if (code == -1)
            break;
        if (code == 'h') {
            help_for_command(command);
        } else if (code == OPERAND_CODE) {
            operand = take_operand(command, operand, optarg);
        } else if (code >= FIRST_SETTING_CODE) {
            store(settings[code - FIRST_SETTING_CODE], optarg);
            given[code - FIRST_SETTING_CODE] = true;
        } else {
            reject(command, argument);
        }
    }
    for (int i = optind; i < argc; i++)
        operand = take_operand(command, operand, argv[i]);
    require_complete(command, operand);
    return operand;
}

bool option_given(const char *name)
{
    for (int i = 0; i < setting_count; i++) {
        if (strcmp(name, setting_names[i]) == 0)
            return given[i];
    }
    return false;
}

void options_exclude(const char *const *names)
{
    const char *first = NULL;
    for (; *names; names++) {
        if (!option_given(*names))
            continue;
        if (first)
            fail_usage("--%s and --%s cannot be used together", first, *names);
        first = *names;
    }
}
