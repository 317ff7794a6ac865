/* expand.c - manifests_expand: works out who owns each pod, then makes the pods that are missing.
 */
#include <inttypes.h>

#include "offline/manifests.h"

struct expansion {
    struct manifests *manifests;
    struct text scratch;
};

/* Where a workload's new pods stand in the roster, before they are moved to its place. */
struct span {
    size_t start;
    size_t end;
};

static struct workload *find_workload(struct manifests *manifests, const char *namespace,
                                      const struct owner *owner)
{
    const struct manifest *manifest =
        owner->kind && owner->name ? manifests_find(manifests, owner->kind, namespace, owner->name)
                                   : NULL;

    return manifest ? manifest->workload : NULL;
}

/* A Deployment answers for the pods of its ReplicaSets, also when a dump leaves those out. */
static struct workload *find_responsible(struct manifests *manifests, const struct pod *pod)
{
    atom namespace = pod->object.namespace;
    struct workload *direct = find_workload(manifests, namespace, &pod->owner);
    struct workload *above = direct ? find_workload(manifests, namespace, &direct->owner) : NULL;

    if (direct)
        return above ? above : direct;

    size_t length = pod_deployment_name_length(pod);

    if (length) {
        char *name = xstrndup(pod->owner.name, length);

        above = find_workload(manifests, namespace, &(struct owner){"Deployment", name, NULL});
        free(name);
    }
    return above;
}

static void add_pod_set(struct manifests *manifests, const struct workload *workload,
                        const struct pod *pod)
{
    struct object *set = workload_make_pod_set(workload, pod);

    if (set)
        vector_push(&manifests->derived, set);
}

static void count_existing_pods(struct expansion *expansion)
{
    const struct pod_record *previous = NULL;
    struct workload *workload = NULL;

    VECTOR_EACH (item, &expansion->manifests->roster.records) {
        struct pod_record *record = *item;
        const struct pod *pod = record->pod;
        atom namespace = pod->object.namespace;

        if (!pod->owner.kind || !pod->owner.name)
            continue;
        /* An owner's pods usually come together. */
        if (previous && pods_share_owner(previous->pod, pod)) {
            record->controller = previous->controller;
        } else {
            workload = find_responsible(expansion->manifests, pod);
            if (workload && !find_workload(expansion->manifests, namespace, &pod->owner))
                add_pod_set(expansion->manifests, workload, pod);
            if (workload)
                record->controller = roster_controller(
                    &expansion->manifests->roster, workload->kind->name, namespace, workload->name);
        }
        if (workload)
            workload_count_pod(workload, pod);
        previous = record;
    }
}

/* NAME-INDEX, with a further number if that is taken. NULL if the namesake is this very member. */
static const char *name_pod(struct expansion *expansion, const struct workload *workload,
                            int64_t index)
{
    struct text *name = &expansion->scratch;

    text_truncate(name, 0);
    text_format(name, "%s-%" PRId64, workload->name, index);

    size_t plain_length = name->length;

    for (int attempt = 2;
         roster_find(&expansion->manifests->roster, workload->namespace, name->bytes); attempt++) {
        if (workload->numbering == NUMBERED_BY_NAME)
            return NULL;
        text_truncate(name, plain_length);
        text_format(name, "-%d", attempt);
    }
    return name->bytes;
}

static void make_pods(struct expansion *expansion, struct workload *workload)
{
    struct manifests *manifests = expansion->manifests;

    add_pod_set(manifests, workload, NULL);
    if (find_workload(manifests, workload->namespace, &workload->owner))
        return;
    if (workload->idle)
        notes_add(&manifests->notes, NOTE_IDLE, "%s %s/%s (%s)", workload->kind->name,
                  workload->namespace, workload->name, workload->idle);

    const struct controller *controller = roster_controller(
        &manifests->roster, workload->kind->name, workload->namespace, workload->name);

    for (int64_t left = workload_missing_pods(workload); left > 0; left--) {
        int64_t index = workload_take_index(workload);

        if (index < 0)
            break;

        const char *name = name_pod(expansion, workload, index);

        if (!name)
            continue;

        struct pod_record *record =
            roster_add(&manifests->roster, workload_make_pod(workload, index, name));

        record->controller = controller;
        record->priority = workload->priority;
    }
}

static void copy_records(struct pod_records *to, const struct pod_records *from, struct span span)
{
    for (size_t i = span.start; i < span.end; i++)
        vector_push(to, from->items[i]);
}

static void restore_input_order(struct manifests *manifests, const struct span *spans, size_t given)
{
    struct pod_records *records = &manifests->roster.records;
    struct pod_records ordered = {0};
    size_t copied = 0;

    for (size_t i = 0; i < manifests->others.count; i++) {
        size_t pods_before = manifests->others.items[i]->pods_before;

        copy_records(&ordered, records, (struct span){copied, pods_before});
        copy_records(&ordered, records, spans[i]);
        copied = pods_before;
    }
    copy_records(&ordered, records, (struct span){copied, given});
    vector_free(records);
    *records = ordered;
}

static bool has_workloads(const struct manifests *manifests)
{
    VECTOR_EACH (manifest, &manifests->others) {
        if ((*manifest)->workload)
            return true;
    }
    return false;
}

void manifests_expand(struct manifests *manifests)
{
    if (!has_workloads(manifests))
        return;

    struct expansion expansion = {.manifests = manifests};
    struct span *spans = xcalloc(manifests->others.count + 1, sizeof(*spans));
    size_t given = manifests->roster.records.count;

    count_existing_pods(&expansion);
    /* Workloads whose pods need their exact names choose first. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < manifests->others.count; i++) {
            struct workload *workload = manifests->others.items[i]->workload;

            if (!workload || (workload->numbering == NUMBERED_BY_NAME) != (round == 0))
                continue;
            spans[i].start = manifests->roster.records.count;
            make_pods(&expansion, workload);
            spans[i].end = manifests->roster.records.count;
        }
    }
    restore_input_order(manifests, spans, given);
    free(spans);
    text_free(&expansion.scratch);
}
