/* reload.h - keeps a running scheduler's policy equal to its files and ConfigMaps.
 *
 * A policy is always made from all of them: the files in order, then the ConfigMaps. If any is
 * wrong or gone, the scheduler keeps the policy that it has. Use it in the order of this header.
 */
#pragma once

#include "live/live.h"

struct reloader;

/* The strings are borrowed for as long as the reloader lives. */
struct reload_options {
    SLICE(const char *) files;
    SLICE(const char *) config_maps;     /* NAMESPACE/NAME */
    SLICE(const char *) scheduler_names; /* if there are any, they replace the policy's */
};

/* Reads the files. NULL if one is wrong, or if a ConfigMap is misnamed. */
struct reloader *reloader_create(const struct reload_options *options, struct error *error);
/* Calls back once, from the client's loop, when every ConfigMap has been read. */
void reloader_start(struct reloader *reloader, struct kube_client *client, loop_callback on_read,
                    void *context);
/* The policy as things stand, for the caller to free; its warnings are logged. NULL on a fault. */
struct policy *reloader_load(struct reloader *reloader, struct error *error);
/* From now on each change, and SIGHUP, gives `live` a new policy. It is borrowed, and so is the
 * namespace, in which events about files are recorded. */
void reloader_drive(struct reloader *reloader, struct live *live, const char *own_namespace);
/* Accepts NULL. Destroy it before the client, and when the loop has stopped. */
void reloader_destroy(struct reloader *reloader);

/* They stay up to date for as long as the reloader lives. */
const struct reload_counts *reloader_counts(const struct reloader *reloader);
