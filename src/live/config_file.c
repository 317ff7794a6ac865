#include "live/config_file.h"

#include <sys/stat.h>

#include "codec/source.h"

static bool is_special(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool store(struct config_file *file, bool readable, const char *bytes, size_t length)
{
    if (file->readable == readable && file->content.length == length &&
        memcmp(text_string(&file->content), bytes, length) == 0)
        return false;
    file->readable = readable;
    text_truncate(&file->content, 0);
    text_append_bytes(&file->content, bytes, length);
    return true;
}

static bool store_fault(struct config_file *file, const char *cause)
{
    return store(file, false, cause, strlen(cause));
}

static bool read_content(struct config_file *file)
{
    struct source source = {0};
    struct error error;
    bool changed = source_open(&source, file->path, &error)
                       ? store(file, true, source.bytes, source.length)
                       : store_fault(file, error.message);

    source_close(&source);
    return changed;
}

void config_file_open(struct config_file *file)
{
    file->is_stream = string_equal(file->path, "-") || is_special(file->path);
    read_content(file);
}

bool config_file_refresh(struct config_file *file)
{
    if (file->is_stream)
        return false;
    /* Opening a pipe could stop the scheduler for good. */
    if (is_special(file->path))
        return store_fault(file, "it is no longer a regular file");
    return read_content(file);
}

bool config_file_merge(const struct config_file *file, struct config *config, struct error *error)
{
    const char *name = string_equal(file->path, "-") ? "<stdin>" : file->path;

    if (!file->readable)
        return error_set(error, "%s: %s", name, text_string(&file->content));
    return config_read_bytes(config, name, text_string(&file->content), file->content.length,
                             error);
}

void config_file_close(struct config_file *file)
{
    text_free(&file->content);
}
