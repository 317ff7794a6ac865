#include "live/flaws.h"

#include "base/log.h"
#include "base/text.h"

enum {
    /* Pods come and go for ever, so the record starts afresh at this size. */
    MOST_REMEMBERED = 16384
};

void flaw_record_see(struct flaw_record *record, const char *kind, const struct object *object)
{
    const char *flaw = object_flaw(object);
    struct text key = {0};

    if (!flaw)
        return;
    text_format(&key, "%s: %s", object->uid, flaw);
    if (!map_get_string(&record->warned, key.bytes)) {
        if (record->warned.count == MOST_REMEMBERED)
            flaw_record_free(record);
        map_put_string(&record->warned, arena_copy(&record->arena, key.bytes), record);
        log_warning("using %s %s%s%s in spite of a flaw: %s", kind,
                    object->namespace ? object->namespace : "", object->namespace ? "/" : "",
                    object->name, flaw);
    }
    text_free(&key);
}

void flaw_record_free(struct flaw_record *record)
{
    map_free(&record->warned);
    arena_free(&record->arena);
    *record = (struct flaw_record){0};
}
