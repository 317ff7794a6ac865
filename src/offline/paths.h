/* paths.h - the files that a path on the command line stands for. */
#pragma once

#include "base/error.h"

/* Visits "-" or a file as it is. For a folder, visits every .yaml, .yml and .json file under it,
 * sorted by name in each folder, and leaves out hidden ones. A folder with none is an error. */
bool path_visit_files(const char *path,
                      bool (*visit)(void *context, const char *file, struct error *error),
                      void *context, struct error *error);
