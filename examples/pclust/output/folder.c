#include "output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/exchange.h"
#include "base/file.h"
#include "base/memory.h"
#include "output/summary.h"

#define SUMMARY_FILE "summary.json"

static const char *const format_names[] = {[FORMAT_NPY] = "npy", [FORMAT_CSV] = "csv", NULL};

static const char *folder;
static int64_t format = FORMAT_NPY;

static const struct command *running;
static char *stage; /* a hidden folder within `folder`, or NULL */
static const char **staged_files;
static int64_t staged_count;
static int64_t staged_capacity;

const struct setting_group output_settings = {
    "Output",
    (const struct setting[]){
        {"out", "DIR", "the folder for the results, made if need be", .text = &folder},
        {"format", "NAME", "of the arrays", .choice = &format, .choices = format_names},
        {0},
    },
};

bool folder_is_wanted(void)
{
    return folder != NULL;
}

enum array_format folder_format(void)
{
    return (enum array_format)format;
}

const char *folder_array_file(const char *array_name)
{
    return text_format("%s.%s", array_name, format_names[format]);
}

static const char *path_in(const char *parent, const char *file)
{
    return text_format("%s/%s", parent, file);
}

static void make_folder(void)
{
    char *path = text_copy(folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* if this matters, the last mkdir reports it */
        *slash = '/';
    }
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        fail("cannot make the folder %s: %s", folder, strerror(errno));
}

static void open_stage(void)
{
    char *path = text_format("%s/.pclust-XXXXXX", folder);
    if (process_rank() == 0 && !mkdtemp(path))
        fail("cannot write in %s: %s", folder, strerror(errno));
    stage = path;
    broadcast(stage, (int)strlen(stage));
    if (access(stage, W_OK) != 0)
        fail("rank %d cannot write in %s: %s; all ranks must share that folder", process_rank(),
             folder, strerror(errno));
}

/* Also runs while the process ends, so it must neither allocate nor fail. */
static void discard_stage(void *unused)
{
    (void)unused;
    int descriptor = stage && process_rank() == 0 ? open(stage, O_DIRECTORY) : -1;
    if (descriptor >= 0) {
        for (int64_t i = 0; i < staged_count; i++)
            unlinkat(descriptor, staged_files[i], 0);
        close(descriptor);
        rmdir(stage);
    }
    stage = NULL;
}

void folder_start(const struct command *command)
{
    running = command;
    if (!folder && option_given("format"))
        fail_usage("--format needs --out DIR");
    if (!folder)
        return;
    if (process_rank() == 0)
        make_folder();
    at_finish(discard_stage, NULL);
    /* The trial stage goes again at once, so a job that is killed in its solve leaves nothing. */
    open_stage();
    agree();
    discard_stage(NULL);
}

/* Returns the files that the previous run lists in its summary, up to a NULL. Data that `generate`
 * made is input to the other commands, so it is not theirs to replace. */
static const char **previous_files(void)
{
    json_t *previous = json_load_file(path_in(folder, SUMMARY_FILE), 0, NULL);
    const char *command = json_string_value(json_object_get(previous, "command"));
    bool replaceable =
        command && (strcmp(command, "generate") != 0 || strcmp(command, running->name) == 0);
    const json_t *listed = replaceable ? json_object_get(previous, "files") : NULL;

    const char **files = allocate((int64_t)json_array_size(listed) + 1, sizeof *files);
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *file = json_string_value(json_array_get(listed, i));
        if (file && !strchr(file, '/'))
            files[count++] = text_copy(file);
    }
    json_decref(previous);
    return files;
}

static void check_target(const char *file, const char *const *previous)
{
    const char *path = path_in(folder, file);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        fail("cannot write %s: a folder has that name", path);
    while (*previous && strcmp(*previous, file) != 0)
        previous++;
    if (!*previous && file_is_input(path))
        fail("the results would overwrite the input %s; choose another --out", path);
}

void folder_check_targets(void)
{
    if (!folder || process_rank() != 0)
        return;
    const char *const *previous = previous_files();
    check_target(SUMMARY_FILE, previous);
    for (const char *const *name = running->outputs; *name; name++)
        check_target(strchr(*name, '.') ? *name : folder_array_file(*name), previous);
}

static bool write_at(int descriptor, int64_t offset, const char *bytes, int64_t count)
{
    for (int64_t done = 0; done < count;) {
        ssize_t written = pwrite(descriptor, bytes + done, (size_t)(count - done), offset + done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

void folder_write(const char *file, const char *head, int64_t head_bytes, const void *body,
                  int64_t body_bytes)
{
    if (!folder)
        return;
    if (!stage)
        open_stage();
    staged_files = reserve(staged_files, &staged_capacity, staged_count + 1, sizeof *staged_files);
    staged_files[staged_count++] = file;
    summary_append("files", file);

    int64_t offset = sum_over_lower_ranks(head_bytes + body_bytes);
    if (head_bytes + body_bytes == 0 && process_rank() != 0)
        return;
    int descriptor = open(path_in(stage, file), O_WRONLY | O_CREAT, 0666);
    if (descriptor < 0 || !write_at(descriptor, offset, head, head_bytes) ||
        !write_at(descriptor, offset + head_bytes, body, body_bytes) || close(descriptor) != 0)
        fail("cannot write %s/%s: %s", folder, file, strerror(errno));
}

void folder_write_text(const char *file, const char *text)
{
    folder_write(file, NULL, 0, text, text ? (int64_t)strlen(text) : 0);
}

static void remove_file(const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        fail("cannot remove the earlier %s: %s", path, strerror(errno));
}

/* The summary goes first and comes back last, so it only ever stands beside its own files. */
static void replace_previous_run(void)
{
    const char *const *previous = previous_files();
    remove_file(path_in(folder, SUMMARY_FILE));
    for (; *previous; previous++) {
        const char *path = path_in(folder, *previous);
        if (!file_is_input(path))
            remove_file(path);
    }
    for (int64_t i = 0; i < staged_count; i++) {
        const char *path = path_in(folder, staged_files[i]);
        if (rename(path_in(stage, staged_files[i]), path) != 0)
            fail("cannot write %s: %s", path, strerror(errno));
    }
}

void folder_commit(void)
{
    if (!folder)
        return;
    folder_write_text(SUMMARY_FILE, process_rank() == 0 ? summary_as_json() : NULL);
    agree();
    if (process_rank() == 0)
        replace_previous_run();
    summary_text("written_to", folder);
}
