/* Gödel's reservation: a deleted pod's room is kept for the next pod with the same key. */
#include "dialect/godel/reservation.h"

#include "dialect/pod_readers.h"

#define MARK_KEY "godel.bytedance.com/reservation"
#define INDEX_KEY MARK_KEY "-index"
#define TTL_KEY MARK_KEY "-ttl"

enum {
    DEFAULT_TTL_SECONDS = 60
};

static const char *annotation(const struct value *annotations, const char *key)
{
    const struct value *value = value_get(annotations, key);

    return value ? value->text : NULL;
}

/* 0 if it is not a number of seconds. */
static millis read_ttl(const char *text)
{
    int64_t seconds = DEFAULT_TTL_SECONDS;

    if (text && !parse_whole_number(text, &seconds))
        return 0;
    return seconds > 0 ? SECONDS(MIN(seconds, INT32_MAX)) : 0;
}

millis godel_room_kept_for(const struct value *annotations)
{
    if (!string_equal(annotation(annotations, MARK_KEY), "true"))
        return 0;
    return read_ttl(annotation(annotations, TTL_KEY));
}

void godel_read_reservation(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    const char *key = pod_annotation(reading, INDEX_KEY);
    const char *ttl = pod_annotation(reading, TTL_KEY);

    if (!read_ttl(ttl))
        pod_refuse(reading, TTL_KEY ": \"%.80s\" must be a whole number of seconds, from 1", ttl);
    pod->keep_room_for = godel_room_kept_for(reading->annotations);
    if (!key && string_equal(pod->owner.kind, "StatefulSetExtension"))
        key = pod->owner.name;
    /* Many pods that have nothing to do with Gödel have a label "name". */
    if (!key && (pod->keep_room_for || string_equal(pod->scheduler_name, "godel-scheduler")))
        key = pod_label(reading, "name");
    if (!key && pod->keep_room_for)
        pod_refuse(reading, MARK_KEY " needs the annotation " INDEX_KEY " or the label name");
    pod->replacement_key = arena_atom(&pod->object.arena, key);
}
