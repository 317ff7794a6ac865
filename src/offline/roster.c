#include "offline/roster.h"

static const struct text *spell_id(struct roster *roster, const char *namespace, const char *name)
{
    text_truncate(&roster->scratch, 0);
    text_append(&roster->scratch, namespace);
    text_append_char(&roster->scratch, '/');
    text_append(&roster->scratch, name);
    return &roster->scratch;
}

struct pod_record *roster_find(struct roster *roster, const char *namespace, const char *name)
{
    return map_get_string(&roster->by_id, spell_id(roster, namespace, name)->bytes);
}

static atom hold(struct roster *roster, atom string)
{
    if (string && !map_get(&roster->atoms, string))
        map_put(&roster->atoms, arena_retain(&roster->arena, string), (void *)string);
    return string;
}

atom roster_atom(struct roster *roster, const char *string)
{
    atom interned = string ? atom_intern(string) : NULL;

    hold(roster, interned);
    atom_release(interned);
    return interned;
}

const struct controller *roster_controller(struct roster *roster, const char *kind,
                                           const char *namespace, const char *name)
{
    const char *parts[] = {kind, " ", namespace, "/", name};
    struct text *key = &roster->scratch;

    text_truncate(key, 0);
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        text_append(key, parts[i]);

    struct controller *controller = map_get_bytes(&roster->controllers, key->bytes, key->length);

    if (!controller) {
        const char *kept_key = arena_copy(&roster->arena, key->bytes);

        controller = arena_new(&roster->arena, struct controller);
        controller->kind = arena_copy(&roster->arena, kind);
        controller->id = kept_key + strlen(kind) + 1;
        map_put_string(&roster->controllers, kept_key, controller);
    }
    return controller;
}

/* False if the UID is taken, or could be another pod's ID. */
static bool claim_uid(struct roster *roster, struct pod_record *record)
{
    const char *uid = record->pod->object.uid;
    size_t claimed = roster->by_uid.count;

    if (strchr(uid, '/'))
        return string_equal(uid, record->id);
    map_put_string(&roster->by_uid, uid, record);
    return roster->by_uid.count > claimed;
}

static const struct controller *find_direct_controller(struct roster *roster, const struct pod *pod)
{
    const struct owner *owner = &pod->owner;

    if (!owner->kind || !owner->name)
        return NULL;

    /* An owner's pods usually come together. */
    const struct pod_record *previous =
        roster->records.count > 1 ? roster->records.items[roster->records.count - 2] : NULL;

    if (previous && pods_share_owner(previous->pod, pod))
        return previous->controller;
    return roster_controller(roster, owner->kind, pod->object.namespace, owner->name);
}

static void take_pod(struct roster *roster, struct pod_record *record, struct pod *pod)
{
    record->controller = find_direct_controller(roster, pod);
    pod->tag = record;
    record->pod = pod;
    record->shape = shape_retain(pod->shape);
    record->node = hold(roster, pod->node_name);
    record->gang = pod->membership ? hold(roster, pod->membership->gang.name) : NULL;
    roster->newest = MAX(roster->newest, pod->object.created);
    roster->has_volumes |= pod->volumes != NULL;
    if (!roster->uids_may_clash && !claim_uid(roster, record)) {
        roster->uids_may_clash = true;
        map_free(&roster->by_uid);
    }
}

struct pod_record *roster_add(struct roster *roster, struct pod *pod)
{
    const struct text *id = spell_id(roster, pod->object.namespace, pod->object.name);
    struct pod_record *record = arena_new(&roster->arena, struct pod_record);

    record->id = arena_copy_bytes(&roster->arena, id->bytes, id->length);
    map_put_bytes(&roster->by_id, record->id, id->length, record);
    vector_push(&roster->records, record);
    take_pod(roster, record, pod);
    return record;
}

void roster_replace(struct roster *roster, struct pod_record *record, struct pod *pod)
{
    roster->newest_replaced |= record->pod->object.created == roster->newest;
    map_remove_string(&roster->by_uid, record->pod->object.uid);

    struct pod *replaced = record->pod;

    shape_release(record->shape);
    take_pod(roster, record, pod);
    object_free(&replaced->object);
}

millis roster_newest(const struct roster *roster)
{
    millis newest = 0;

    if (!roster->newest_replaced)
        return roster->newest;
    VECTOR_EACH (record, &roster->records)
        newest = MAX(newest, (*record)->pod->object.created);
    return newest;
}

void roster_close(struct roster *roster)
{
    if (roster->uids_may_clash) {
        VECTOR_EACH (record, &roster->records) {
            struct object *object = &(*record)->pod->object;

            if (!claim_uid(roster, *record))
                object->uid = arena_copy(&object->arena, (*record)->id);
        }
    }
    map_free(&roster->by_uid);
    map_free(&roster->by_id);
}

void roster_free(struct roster *roster)
{
    VECTOR_EACH (record, &roster->records) {
        if ((*record)->pod)
            object_free(&(*record)->pod->object);
        shape_release((*record)->shape);
    }
    vector_free(&roster->records);
    map_free(&roster->by_id);
    map_free(&roster->by_uid);
    map_free(&roster->controllers);
    map_free(&roster->atoms);
    text_free(&roster->scratch);
    arena_free(&roster->arena);
}
