/* volume_sources.h - the kinds of disk that Kubernetes once attached by itself, and that a pod or a
 * PersistentVolume may still name. Read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"

/* The value is one of a pod's volumes, or a PersistentVolume's spec. False if it names no disk that
 * limits where pods go. */
bool read_disk(struct decoder *decoder, struct arena *arena, const struct value *value,
               struct disk *out);
/* The CSI driver that has taken over from a built-in provisioner; any other name as it is. */
const char *driver_of_provisioner(const char *provisioner);
