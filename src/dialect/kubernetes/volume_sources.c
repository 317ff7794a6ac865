#include "dialect/kubernetes/volume_sources.h"

enum sharing {
    SHARED_FREELY,
    SHARED_BY_READERS,
    NEVER_SHARED,
};

static const struct disk_source {
    const char *field;
    const char *id_field;
    enum sharing sharing;
    const char *provisioner;
    const char *driver; /* NULL if it counts against no limit */
} sources[] = {
    {"awsElasticBlockStore", "volumeID", NEVER_SHARED, "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"gcePersistentDisk", "pdName", SHARED_BY_READERS, "kubernetes.io/gce-pd",
     "pd.csi.storage.gke.io"},
    {"azureDisk", "diskURI", SHARED_FREELY, "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "volumeID", SHARED_FREELY, "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"portworxVolume", "volumeID", SHARED_FREELY, "kubernetes.io/portworx-volume",
     "pxd.portworx.com"},
    {"iscsi", "iqn", SHARED_BY_READERS, NULL, NULL},
    {"rbd", "image", SHARED_BY_READERS, NULL, NULL},
};

/* EBS volumes may be written "aws://ZONE/ID", which their driver knows by the ID alone. */
static const char *without_zone(const char *id)
{
    return string_starts_with(id, "aws://") ? strrchr(id, '/') + 1 : id;
}

static struct disk read_source(struct decoder *decoder, struct arena *arena,
                               const struct disk_source *source, const struct value *fields)
{
    const char *id = read_string(decoder, read_required(decoder, fields, source->id_field), "");
    const char *pool = read_string(decoder, value_get(fields, "pool"), "rbd");
    struct disk disk = {
        .monitors = read_atoms(decoder, arena, value_get(fields, "monitors")),
        .shareable =
            read_bool(decoder, value_get(fields, "readOnly")) && source->sharing != NEVER_SHARED,
    };

    if (source->sharing != SHARED_FREELY)
        disk.id = arena_atom(arena, arena_format(arena, "%s %s %s", source->field, pool, id));
    if (source->driver)
        disk.handle = (struct volume_handle){arena_atom(arena, source->driver),
                                             arena_atom(arena, without_zone(id))};
    return disk;
}

bool read_disk(struct decoder *decoder, struct arena *arena, const struct value *value,
               struct disk *out)
{
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        const struct value *fields = value_get(value, sources[i].field);

        if (fields) {
            *out = read_source(decoder, arena, &sources[i], read_mapping(decoder, fields, NULL));
            return true;
        }
    }
    return false;
}

const char *driver_of_provisioner(const char *provisioner)
{
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        if (string_equal(sources[i].provisioner, provisioner))
            return sources[i].driver;
    }
    return provisioner;
}
