#include "output/summary.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static json_t *summary;

static void destroy_summary(void *subject)
{
    json_decref(subject);
}

void summary_start(const char *command)
{
    summary = json_object();
    at_finish(destroy_summary, summary);
    summary_text("command", command);
}

void summary_integer(const char *key, int64_t value)
{
    json_object_set_new(summary, key, json_integer(value));
}

void summary_real(const char *key, double value)
{
    json_object_set_new(summary, key, json_real(value));
}

void summary_flag(const char *key, bool value)
{
    json_object_set_new(summary, key, json_boolean(value));
}

void summary_text(const char *key, const char *value)
{
    json_object_set_new(summary, key, json_string(value));
}

void summary_append(const char *key, const char *value)
{
    if (!json_object_get(summary, key))
        json_object_set_new(summary, key, json_array());
    json_array_append_new(json_object_get(summary, key), json_string(value));
}

void summary_note(const char *sentence)
{
    summary_append("notes", sentence);
}

static void print_fact(const char *key, const json_t *value)
{
    char *label = text_copy(key);
    for (char *gap = strchr(label, '_'); gap; gap = strchr(gap, '_'))
        *gap = ' ';
    char *unit = strstr(label, " bytes");
    if (unit)
        *unit = '\0';

    printf("%-16s ", label);
    if (unit)
        printf("%.1f MB\n", json_number_value(value) / 1e6);
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT "\n", json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g\n", json_real_value(value));
    else if (json_is_boolean(value))
        printf("%s\n", json_is_true(value) ? "yes" : "no");
    else
        printf("%s\n", json_string_value(value));
}

void summary_print(void)
{
    if (process_rank() != 0)
        return;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(summary, key, value)
    {
        if (!json_is_array(value))
            print_fact(key, value);
    }
    const json_t *notes = json_object_get(summary, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        printf("Note: %s\n", json_string_value(json_array_get(notes, i)));
}

char *summary_as_json(void)
{
    size_t length = json_dumpb(summary, NULL, 0, JSON_INDENT(2));
    char *text = allocate(1, length + sizeof "\n");
    if (length == 0 || json_dumpb(summary, text, length, JSON_INDENT(2)) != length)
        fail("cannot compose the summary");
    text[length] = '\n';
    return text;
}
