/* config_map.h - one ConfigMap in the cluster, followed for the configuration that it holds. */
#pragma once

#include "dialect/config.h"
#include "dialect/kubernetes/status.h"
#include "kube/client.h"

struct config_map;

/* Takes "NAMESPACE/NAME". NULL if that is not what it is. */
struct config_map *config_map_create(const char *id, struct error *error);
/* Calls back when its data changes, and when it comes or goes. It borrows the client. */
void config_map_follow(struct config_map *map, struct kube_client *client, loop_callback on_change,
                       void *context);
/* Accepts NULL. */
void config_map_destroy(struct config_map *map);

/* False until it has been read. */
bool config_map_exists(const struct config_map *map);
/* Borrowed until the loop next runs. */
struct pod_reference config_map_reference(const struct config_map *map);
bool config_map_merge(const struct config_map *map, struct config *config, struct error *error);
