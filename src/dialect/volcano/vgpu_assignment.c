/* A pod's annotations that say which devices it was given: a list for each container, with
 * semicolons between the lists. */
#include <inttypes.h>
#include <stdio.h>

#include "dialect/volcano/vgpu.h"

#define ASSIGNMENT_KEY VGPU_PREFIX "ids-new"
#define UNCLAIMED_KEY "volcano.sh/devices-to-allocate"
#define PHASE_KEY "volcano.sh/bind-phase"

enum field {
    ID,
    VENDOR,
    MEMORY,
    CORES,
};

/* The draft has room for the entry. NULL, or what is wrong with it. */
static const char *add_grant(struct device_grants *draft, const struct vgpu_entry *entry,
                             int32_t ask)
{
    struct device_grant grant = {.ask = ask};

    if (draft->list.count == MOST_GRANTS)
        return "is one more than berth can track for a pod";
    if (entry->count <= CORES || !*entry->fields[ID])
        return "must read UUID,NVIDIA,MEMORY,CORES";
    if (!vgpu_parse_number(entry->fields[MEMORY], 0, INT32_MAX, &grant.memory))
        return "must have a whole amount of memory";
    if (!vgpu_parse_number(entry->fields[CORES], 0, 100, &grant.compute))
        return "must have from 0 to 100 cores";
    grant.compute *= VGPU_PERCENT;
    grant.device = arena_atom(&draft->shared.arena, entry->fields[ID]);
    draft->list.items[draft->list.count++] = grant;
    return NULL;
}

static size_t most_entries_in(const char *text)
{
    size_t count = 1;

    for (; *text; text++)
        count += *text == ':' || *text == ';';
    return MIN(count, (size_t)MOST_GRANTS);
}

/* Volcano writes no list for a container that asks for nothing, so empty ones are not counted. */
static const char *read_grants(char *text, struct device_grants *draft)
{
    const char *fault = NULL;
    struct vgpu_entry entry;

    draft->list.items =
        arena_alloc(&draft->shared.arena, most_entries_in(text), sizeof(struct device_grant));
    for (int32_t ask = 0; text && !fault;) {
        size_t before = draft->list.count;

        for (char *list = strsep(&text, ";"); !fault && vgpu_next_entry(&list, &entry);)
            fault = add_grant(draft, &entry, ask);
        ask += draft->list.count > before;
    }
    return fault;
}

void vgpu_read_assignment(const struct value *annotations, struct pod *pod)
{
    const struct value *value = value_get(annotations, ASSIGNMENT_KEY);

    if (!value)
        return;

    char *text = xstrdup(value->text ? value->text : "not text");
    struct device_grants *draft = device_grants_draft();
    const char *fault = read_grants(text, draft);

    if (fault)
        pod->flaw = arena_format(&pod->object.arena,
                                 ASSIGNMENT_KEY ": device %zu %s, so berth can't tell which GPUs "
                                                "the pod has",
                                 draft->list.count, fault);
    if (!fault && draft->list.count)
        pod->grants = device_grants_intern(draft);
    else
        device_grants_release(draft);
    free(text);
}

void vgpu_format_assignment(struct text *out, const struct device_request *request,
                            const struct device_grants *grants)
{
    int32_t container = 0;

    VECTOR_EACH (grant, &grants->list) {
        /* The plugin takes the position of a list for that of its container. */
        for (; container < request->asks.items[grant->ask].container; container++)
            text_append_char(out, ';');
        text_format(out, "%s,NVIDIA,%" PRId32 ",%" PRId32 ":", grant->device, grant->memory,
                    grant->compute / VGPU_PERCENT);
    }
}

void vgpu_write_assignment(struct json_writer *json, const char *assignment, const char *node,
                           millis now)
{
    char seconds[sizeof("-9223372036854775808")];

    snprintf(seconds, sizeof(seconds), "%" PRId64, now / SECONDS(1));
    json_string(json, ASSIGNMENT_KEY, assignment);
    json_string(json, UNCLAIMED_KEY, assignment);
    json_string(json, VGPU_PREFIX "node", node);
    json_string(json, VGPU_PREFIX "time", seconds);
    json_string(json, "volcano.sh/bind-time", seconds);
    json_string(json, PHASE_KEY, "allocating");
}

bool vgpu_is_unclaimed(const struct value *annotations)
{
    const struct value *value = value_get(annotations, UNCLAIMED_KEY);

    return value && value->text && strchr(value->text, ',');
}

void vgpu_write_withdrawal(struct text *out, const char *uid)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_begin_object(&json, "metadata");
    json_string(&json, "uid", uid);
    json_begin_object(&json, "annotations");
    json_string(&json, UNCLAIMED_KEY, "");
    json_string(&json, PHASE_KEY, "failed");
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
}
