#include "dialect/kinds.h"

#include "dialect/coscheduling/pod_group.h"
#include "dialect/godel/pod_group.h"
#include "dialect/kubernetes/budget.h"
#include "dialect/kubernetes/decoder.h"
#include "dialect/kubernetes/objects.h"
#include "dialect/kubernetes/pod_set.h"
#include "dialect/kubernetes/priority.h"
#include "dialect/kubernetes/quota.h"
#include "dialect/kubernetes/scheduling_group.h"
#include "dialect/kubernetes/storage.h"
#include "dialect/volcano/hyper_node.h"
#include "dialect/volcano/pod_group.h"
#include "dialect/volcano/queue.h"
#include "model/pod.h"

const struct kind kinds[] = {
    {"v1", "Node", "nodes", "/api/v1/nodes", false, OBJECT_NODE, .decode = node_decode},
    {"v1", "Pod", "pods", "/api/v1/pods", true, OBJECT_POD, .decode = pod_decode},
    {"v1", "Namespace", "namespaces", "/api/v1/namespaces", false, OBJECT_NAMESPACE,
     .decode = namespace_decode},
    {"v1", "Service", "services", "/api/v1/services", true, OBJECT_SERVICE,
     .decode = service_decode},
    {"v1", "ReplicationController", "replicationcontrollers", "/api/v1/replicationcontrollers",
     true, OBJECT_REPLICATION_CONTROLLER, .decode = replication_controller_decode},
    {"apps/v1", "ReplicaSet", "replicasets", "/apis/apps/v1/replicasets", true, OBJECT_REPLICA_SET,
     .decode = replica_set_decode},
    {"apps/v1", "StatefulSet", "statefulsets", "/apis/apps/v1/statefulsets", true,
     OBJECT_STATEFUL_SET, .decode = stateful_set_decode},
    {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", "/api/v1/persistentvolumeclaims",
     true, OBJECT_CLAIM, .decode = claim_decode},
    {"v1", "PersistentVolume", "persistentvolumes", "/api/v1/persistentvolumes", false,
     OBJECT_VOLUME, .decode = volume_decode},
    {STORAGE_API_VERSION, "StorageClass", "storageclasses",
     "/apis/" STORAGE_API_VERSION "/storageclasses", false, OBJECT_STORAGE_CLASS,
     .decode = storage_class_decode},
    {STORAGE_API_VERSION, "CSINode", "csinodes", "/apis/" STORAGE_API_VERSION "/csinodes", false,
     OBJECT_CSI_NODE, .decode = csi_node_decode},
    {STORAGE_API_VERSION, "CSIDriver", "csidrivers", "/apis/" STORAGE_API_VERSION "/csidrivers",
     false, OBJECT_CSI_DRIVER, .decode = csi_driver_decode},
    {STORAGE_API_VERSION, "CSIStorageCapacity", "csistoragecapacities",
     "/apis/" STORAGE_API_VERSION "/csistoragecapacities", true, OBJECT_STORAGE_CAPACITY,
     .decode = storage_capacity_decode},
    {STORAGE_API_VERSION, "VolumeAttachment", "volumeattachments",
     "/apis/" STORAGE_API_VERSION "/volumeattachments", false, OBJECT_VOLUME_ATTACHMENT,
     .decode = volume_attachment_decode},
    {PRIORITY_CLASS_API_VERSION, "PriorityClass", "priorityclasses",
     "/apis/" PRIORITY_CLASS_API_VERSION "/priorityclasses", false, OBJECT_PRIORITY_CLASS,
     .decode = priority_class_decode, .optional = true},
    {VOLCANO_FAMILY "/v1beta1", "PodGroup", "podgroups",
     "/apis/" VOLCANO_FAMILY "/v1beta1/podgroups", true, OBJECT_GANG,
     .decode = volcano_group_decode, .family = VOLCANO_FAMILY, .optional = true,
     .write_status = volcano_group_write_status, .lacks_status_subresource = true},
    {GODEL_FAMILY "/v1alpha1", "PodGroup", "podgroups", "/apis/" GODEL_FAMILY "/v1alpha1/podgroups",
     true, OBJECT_GANG, .decode = godel_group_decode, .family = GODEL_FAMILY, .optional = true,
     .write_status = godel_group_write_status},
    {COSCHEDULING_FAMILY "/v1alpha1", "PodGroup", "podgroups",
     "/apis/" COSCHEDULING_FAMILY "/v1alpha1/podgroups", true, OBJECT_GANG,
     .decode = coscheduling_group_decode, .family = COSCHEDULING_FAMILY, .optional = true,
     .write_status = coscheduling_group_write_status},
    {SCHEDULING_GROUP "/v1beta1", "PodGroup", "podgroups",
     "/apis/" SCHEDULING_GROUP "/v1beta1/podgroups", true, OBJECT_GANG,
     .decode = scheduling_group_decode, .family = SCHEDULING_GROUP, .optional = true,
     .write_status = scheduling_write_initially_scheduled},
    {SCHEDULING_GROUP "/v1alpha3", "PodGroup", "podgroups",
     "/apis/" SCHEDULING_GROUP "/v1alpha3/podgroups", true, OBJECT_GANG,
     .decode = scheduling_group_decode, .family = SCHEDULING_GROUP, .optional = true,
     .write_status = scheduling_write_initially_scheduled, .stands_in = true},
    {SCHEDULING_GROUP "/v1alpha2", "PodGroup", "podgroups",
     "/apis/" SCHEDULING_GROUP "/v1alpha2/podgroups", true, OBJECT_GANG,
     .decode = scheduling_group_decode, .family = SCHEDULING_GROUP, .optional = true,
     .write_status = scheduling_write_scheduled, .stands_in = true},
    {SCHEDULING_GROUP "/v1alpha1", "Workload", "workloads",
     "/apis/" SCHEDULING_GROUP "/v1alpha1/workloads", true, OBJECT_GANG,
     .decode = scheduling_workload_decode, .family = SCHEDULING_WORKLOAD_FAMILY, .optional = true},
    {"topology.volcano.sh/v1alpha1", "HyperNode", "hypernodes",
     "/apis/topology.volcano.sh/v1alpha1/hypernodes", false, OBJECT_NETWORK_DOMAIN,
     .decode = hyper_node_decode, .optional = true},
    {VOLCANO_FAMILY "/v1beta1", "Queue", "queues", VOLCANO_QUEUES_PATH, false, OBJECT_QUEUE,
     .decode = volcano_queue_decode, .optional = true},
    {"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets",
     "/apis/policy/v1/poddisruptionbudgets", true, OBJECT_BUDGET, .decode = budget_decode,
     .optional = true},
    {"v1", "ResourceQuota", "resourcequotas", "/api/v1/resourcequotas", true, OBJECT_RESOURCE_QUOTA,
     .decode = resource_quota_decode, .optional = true},
};

const size_t kind_count = ARRAY_LEN(kinds);

const struct kind *kind_find(const char *api_version, const char *name)
{
    for (size_t i = 0; i < kind_count; i++) {
        if (string_equal(kinds[i].name, name) && string_equal(kinds[i].api_version, api_version))
            return &kinds[i];
    }
    return NULL;
}

struct object *kind_decode(const struct kind *kind, const struct value *value,
                           const struct decode_options *options, struct error *error)
{
    struct object *object = kind->decode(value, options, error);

    if (object)
        object->family = arena_atom(&object->arena, kind->family);
    return object;
}

struct object *kind_decode_metadata(const struct kind *kind, const struct value *value,
                                    struct error *error)
{
    /* object_free reads the whole struct of some kinds. */
    size_t size = MAX(sizeof(struct pod), sizeof(struct gang_object));
    struct object *object = object_create(kind->object_kind, size);
    struct decoder decoder;

    object->family = arena_atom(&object->arena, kind->family);
    decoder_init(&decoder, value, false, error);
    if (read_metadata(&decoder, value, kind->namespaced, NULL, object))
        return object;
    object_free(object);
    return NULL;
}
