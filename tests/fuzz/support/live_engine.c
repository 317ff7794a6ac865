#include "support/live_engine.h"

#include "codec/json.h"
#include "dialect/berth/instances.h"
#include "dialect/config.h"
#include "support/fuzz.h"

#define START SECONDS(1767225600) /* 2026 */

struct live_engine live_engine_create(void)
{
    struct config *config = config_create(engine_has_plugin);
    struct error error;
    struct engine *engine = engine_create(config_take_policy(config), &error);

    REQUIRE(engine, "%s", error.message);
    config_free(config);
    return (struct live_engine){engine, START};
}

static void reload(struct live_engine *live, const struct value *config_map)
{
    struct config *config = config_create(engine_has_plugin);
    struct error error;

    if (config_read_document(config, "map", config_map, &error))
        REQUIRE(engine_set_policy(live->engine, config_take_policy(config), &error), "%s",
                error.message);
    config_free(config);
}

void live_engine_see(struct live_engine *live, const struct value *value, bool deleted)
{
    const char *kind_name = value_text_at(value, "kind");
    const struct kind *kind = kind_find(value_text_at(value, "apiVersion"), kind_name);
    struct event event = {.type = EVENT_UPSERT};
    struct error error;

    if (string_equal(kind_name, "ConfigMap"))
        reload(live, value);
    if (!kind)
        return;
    if (!deleted)
        event.object = kind_decode(kind, value, &(struct decode_options){0}, &error);
    if (!event.object) {
        event.type = EVENT_DELETE;
        event.object = kind_decode_metadata(kind, value, &error);
        REQUIRE(deleted || !event.object || kind->object_kind != OBJECT_POD,
                "a pod with a name and a UID was left out");
    }
    if (event.object && event.object->kind == OBJECT_POD)
        assignment_read((struct pod *)event.object, value);
    if (event.object)
        engine_apply(live->engine, &event, live->now);
}

/* The patch is built on the status that the object showed, which may be anything. */
static void check_status(const struct effect *effect, millis now)
{
    struct arena arena = {0};
    struct text patch = {0};
    struct error error;

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        text_truncate(&patch, 0);
        if (kind->write_status && string_equal(kind->family, effect->gang->object.family) &&
            kind->write_status(&patch, effect->gang, effect->status, now))
            REQUIRE(json_parse(&arena, patch.bytes, patch.length, &error), "%s: %s", error.message,
                    patch.bytes);
    }
    text_free(&patch);
    arena_free(&arena);
}

void live_engine_step(struct live_engine *live, millis passed)
{
    struct effects effects = {0};
    VECTOR(const char *) bound = {0};
    struct error error;

    live->now += passed;
    engine_step(live->engine, live->now, STEP_UNLIMITED, &effects);
    VECTOR_EACH (effect, &effects.list) {
        if (effect->type == EFFECT_BIND)
            vector_push(&bound, arena_copy(&effects.arena, effect->pod->object.uid));
        if (effect->type == EFFECT_GANG_STATUS)
            check_status(effect, live->now);
    }
    VECTOR_EACH (uid, &bound)
        engine_apply(live->engine, &(struct event){.type = EVENT_BIND_DONE, .pod_uid = *uid},
                     live->now);
    REQUIRE(engine_audit(live->engine, &error), "audit: %s", error.message);
    vector_free(&bound);
    effects_free(&effects);
}
