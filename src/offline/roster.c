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

struct pod_record *roster_add(struct roster *roster, struct pod *pod)
{
    const struct text *id = spell_id(roster, pod->object.namespace, pod->object.name);
    struct pod_record *record = arena_new(&roster->arena, struct pod_record);

    record->id = arena_copy_bytes(&roster->arena, id->bytes, id->length);
    record->pod = pod;
    map_put_string(&roster->by_id, record->id, record);
    vector_push(&roster->records, record);
    return record;
}

struct pod *roster_hand_over(struct roster *roster, struct pod_record *record)
{
    struct pod *pod = record->pod;

    record->pod = NULL;
    record->shape = shape_retain(pod->shape);
    record->node = roster_atom(roster, pod->node_name);
    record->gang = pod->membership ? roster_atom(roster, pod->membership->gang.name) : NULL;
    return pod;
}

atom roster_atom(struct roster *roster, const char *string)
{
    atom held = string ? map_get_string(&roster->atoms, string) : NULL;

    if (string && !held) {
        held = arena_atom(&roster->arena, string);
        map_put_string(&roster->atoms, held, (void *)held);
    }
    return held;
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
    map_free(&roster->atoms);
    text_free(&roster->scratch);
    arena_free(&roster->arena);
}
