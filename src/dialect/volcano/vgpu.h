/* vgpu.h - the words of Volcano's vGPU device plugin: what a node registers, what a pod asks for,
 * and how the plugin is told what the pod was given. docs/shared-gpus.md has the formats. */
#pragma once

#include "codec/json_writer.h"
#include "model/pod.h"

#define VGPU_PREFIX "volcano.sh/vgpu-"
#define VGPU_NUMBER VGPU_PREFIX "number"
#define VGPU_MEMORY VGPU_PREFIX "memory"
#define VGPU_PERCENTAGE VGPU_PREFIX "memory-percentage"
#define VGPU_CORES VGPU_PREFIX "cores"

/* A node's annotation, whose value is the time at which it was taken. */
#define VGPU_LOCK_KEY "hamivgpu"
#define VGPU_LOCK_LIFE SECONDS(300)

enum {
    VGPU_PERCENT = WHOLE_DEVICE / 100
};

/* Gives the node, which has its allocatable resources, its devices, or else its flaw. */
void vgpu_read_node(const struct value *annotations, struct node *node);

/* For a draft whose request was read from these amounts, as if they were one container's. */
bool vgpu_read_role(const struct value *amounts, const struct value *annotations,
                    struct shape *draft, struct error *error);
/* No node offers that resource, so it must not be counted as one. */
void vgpu_drop_percentage(struct resources *resources);

/* Gives a bound pod its grants, or else its flaw. */
void vgpu_read_assignment(const struct value *annotations, struct pod *pod);
/* Appends the grants as the plugin reads them. They answer the request. */
void vgpu_format_assignment(struct text *out, const struct device_request *request,
                            const struct device_grants *grants);
/* Adds a Binding's annotations to an open object. */
void vgpu_write_assignment(struct json_writer *json, const char *assignment, const char *node,
                           millis now);
/* Whether the plugin has yet to take up some of the pod's devices. */
bool vgpu_is_unclaimed(const struct value *annotations);
/* Appends a merge patch, guarded by UID, after which it never will. */
void vgpu_write_withdrawal(struct text *out, const char *uid);

/* Appends a merge patch that the server refuses unless the node is still at this version. A NULL
 * stamp releases the lock. */
void vgpu_write_lock(struct text *out, const char *version, const char *stamp);

/* For the readers. Nodes and pods both list devices as entries that end with a colon, and whose
 * fields are parted by commas. */

enum {
    VGPU_MOST_FIELDS = 6
};

struct vgpu_entry {
    const char *fields[VGPU_MOST_FIELDS]; /* any after these are left out */
    size_t count;
};

/* Cuts the next entry that is not blank out of the text, and moves *rest past it. */
bool vgpu_next_entry(char **rest, struct vgpu_entry *entry);
bool vgpu_parse_number(const char *text, int32_t lowest, int32_t highest, int32_t *out);
