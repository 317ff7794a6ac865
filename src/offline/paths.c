#include "offline/paths.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool has_manifest_suffix(const char *name)
{
    const char *suffix = strrchr(name, '.');

    return suffix && (strcasecmp(suffix, ".yaml") == 0 || strcasecmp(suffix, ".yml") == 0 ||
                      strcasecmp(suffix, ".json") == 0);
}

static bool is_folder(const char *path)
{
    struct stat status;

    return !string_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_visit_files(const char *path,
                      bool (*visit)(void *context, const char *file, struct error *error),
                      void *context, struct error *error)
{
    if (!is_folder(path))
        return visit(context, path, error);

    char *roots[] = {xstrdup(path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, compare_names);
    bool good = walk || error_set(error, "%s: %s", path, strerror(errno));
    size_t files = 0;

    for (FTSENT *entry; good && (entry = fts_read(walk));) {
        int type = entry->fts_info;

        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (type == FTS_DNR || type == FTS_ERR) {
            good = error_set(error, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if ((type == FTS_F || type == FTS_SLNONE || type == FTS_NS) &&
                   has_manifest_suffix(entry->fts_name)) {
            good = visit(context, entry->fts_path, error);
            files++;
        }
    }
    if (good && !files)
        good = error_set(error, "%s: the folder has no .yaml, .yml or .json files", path);
    if (walk)
        fts_close(walk);
    free(roots[0]);
    return good;
}
