/* kubeconfig.h - one named entry of a kubeconfig, shared by the files that read them. */
#pragma once

#include "codec/value.h"
#include "kube/config.h"

/* Everything here belongs to the config's arena. */
struct kubeconfig_entry {
    struct arena *arena;
    const char *file;
    const struct value *body; /* NULL if it is empty */
};

/* *out is NULL if the field is absent or empty. */
bool kubeconfig_string(const struct value *object, const char *key, const char **out,
                       struct error *error);
/* A relative path follows the file that defines the entry. */
const char *kubeconfig_path(const struct kubeconfig_entry *entry, const char *path);
/* Reads the file that KEY names, or the base64 in KEY-data. What isn't given stays NULL. */
bool kubeconfig_secret(const struct kubeconfig_entry *entry, const char *key, const char **content,
                       const char **path, struct error *error);

/* Fills in config->user, once the cluster has been read. */
bool kubeconfig_read_user(const struct kubeconfig_entry *user, const struct value *cluster,
                          struct kube_config *config, struct error *error);
/* The member `key` of the first item of the array that has this name; *found says if there is
 * such an item. */
const struct value *kubeconfig_named(const struct value *array, const char *name, const char *key,
                                     bool *found);
