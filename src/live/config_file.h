/* config_file.h - the content of a configuration file, as last read.
 *
 * A change is found by opening the path afresh and comparing bytes, which sees an edit in place, a
 * rename, and the swap of symbolic links by which the kubelet updates a ConfigMap's volume.
 */
#pragma once

#include "dialect/config.h"

/* Start with the path, which is borrowed, and zeros. */
struct config_file {
    const char *path;
    struct text content; /* or, if it is not readable, the cause */
    bool readable;
    bool is_stream; /* a pipe or standard input, which can be read only once */
};

void config_file_open(struct config_file *file);
/* Reads it again. True if it differs from the last time. */
bool config_file_refresh(struct config_file *file);
bool config_file_merge(const struct config_file *file, struct config *config, struct error *error);
void config_file_close(struct config_file *file);
