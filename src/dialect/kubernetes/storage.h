/* storage.h - the decoders of the storage kinds, for the table in kinds.h, and a pod's volumes. */
#pragma once

#include "dialect/kubernetes/decoder.h"

#define STORAGE_API_VERSION "storage.k8s.io/v1"
#define SELECTED_NODE_ANNOTATION "volume.kubernetes.io/selected-node"

/* The fields by which both a pod's volume and a PersistentVolume can name their source. */
#define COMMON_VOLUME_SOURCES                                                                  \
    "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc",         \
        "flexVolume", "flocker", "gcePersistentDisk", "glusterfs", "hostPath", "iscsi", "nfs", \
        "photonPersistentDisk", "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos",    \
        "vsphereVolume"

typedef struct object *object_decoder(const struct value *value,
                                      const struct decode_options *options, struct error *error);

object_decoder claim_decode, volume_decode, storage_class_decode, csi_node_decode,
    csi_driver_decode, storage_capacity_decode, volume_attachment_decode;

/* The value is a claim or a template of one: it has "spec", and may have "metadata". */
struct claim_spec read_claim_spec(struct decoder *decoder, struct arena *arena,
                                  const struct value *value);
/* NULL if none limits where the pod goes. A pod with no name is a template, and only that may have
 * a StatefulSet's claim templates. */
const struct pod_volumes *read_pod_volumes(struct decoder *decoder, struct pod *pod,
                                           const struct value *volumes,
                                           const struct value *claim_templates);

/* Each appends a merge patch, of the volume or of the claim, that fails if it has changed since. */
void storage_write_claim_reference(struct text *out, const struct volume *volume,
                                   const struct claim *claim);
void storage_write_selected_node(struct text *out, const struct claim *claim, const char *node);
