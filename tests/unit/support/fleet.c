#include "support/fleet.h"

#include "codec/time.h"
#include "dialect/berth/instances.h"
#include "dialect/kubernetes/selector_text.h"

enum {
    /* No test needs nearly so many, so more means that the instances never come to rest. */
    MOST_ROUNDS = 10000
};

int fleet_setup(void **state)
{
    struct fleet *fleet = xcalloc(1, sizeof(*fleet));
    void *cluster;

    sim_setup(&cluster);
    fleet->cluster = cluster;
    *state = fleet;
    return 0;
}

int fleet_teardown(void **state)
{
    struct fleet *fleet = *state;
    void *cluster = fleet->cluster;

    for (size_t i = 0; i < MOST_INSTANCES; i++)
        fleet_kill(&fleet->instances[i]);
    vector_free(&fleet->changes);
    vector_free(&fleet->lineups);
    map_free(&fleet->published);
    map_free(&fleet->messages);
    sim_teardown(&cluster);
    free(fleet);
    return 0;
}

static const char *keep(struct fleet *fleet, const char *string)
{
    return arena_copy(&fleet->cluster->arena, string);
}

/* The API server */

static void publish_changes(struct fleet *fleet)
{
    struct sim *cluster = fleet->cluster;

    LIST_EACH (record, &cluster->store.records, struct record, link) {
        if (map_get(&fleet->published, record) == record->tree)
            continue;
        sim_patch(cluster, record->kind->name, record->name, "metadata: {resourceVersion: '%zu'}",
                  fleet->changes.count + 1);
        map_put(&fleet->published, record, record->tree);
        vector_push(
            &fleet->changes,
            (struct change){record->kind, value_copy(&cluster->arena, record->tree), false});
    }
}

void fleet_delete_pod(struct fleet *fleet, const char *name)
{
    const struct record *record = store_find(&fleet->cluster->store, "Pod", name);

    publish_changes(fleet);
    vector_push(
        &fleet->changes,
        (struct change){record->kind, value_copy(&fleet->cluster->arena, record->tree), true});
    map_remove(&fleet->published, record);
    sim_delete(fleet->cluster, "Pod", name);
}

static void publish_leases(struct fleet *fleet)
{
    struct lease_snapshot snapshot;

    memcpy(snapshot.instances, fleet->instances, sizeof(snapshot.instances));
    vector_push(&fleet->lineups, snapshot);
}

/* Instances */

static struct territory territory_of(const struct instance_sim *instance, struct arena *arena)
{
    struct territory territory;
    struct error error;

    if (!territory_parse(instance->selector, arena, &territory, &error))
        fail_msg("%s", error.message);
    return territory;
}

struct instance_sim *fleet_start(struct fleet *fleet, const char *name, const char *selector)
{
    struct instance_sim *instance = &fleet->instances[*name - 'a'];
    void *sim;

    sim_setup(&sim);
    *instance = (struct instance_sim){
        .sim = sim,
        .name = name,
        .selector = selector ? selector : sim_format(fleet->cluster, "zone=%s", name),
        .term = sim_format(fleet->cluster, "%s/%zu", name, ++fleet->terms),
        .lineups_seen = fleet->lineups.count,
    };
    if (fleet->config)
        sim_configure(instance->sim, fleet->config);

    struct territory territory = territory_of(instance, &instance->sim->arena);

    engine_set_territory(instance->sim->engine, &territory, true);
    publish_leases(fleet);
    while (fleet_pass_change(fleet, instance))
        continue;
    return instance;
}

void fleet_kill(struct instance_sim *instance)
{
    void *sim = instance->sim;

    if (sim)
        sim_teardown(&sim);
    instance->sim = NULL;
    vector_free(&instance->writes);
}

void fleet_expire(struct fleet *fleet, struct instance_sim *instance)
{
    fleet_kill(instance);
    instance->term = NULL;
    publish_leases(fleet);
}

static void send(const struct fleet *fleet, struct instance_sim *instance, struct event event)
{
    engine_apply(instance->sim->engine, &event, fleet->cluster->now);
}

bool fleet_pass_change(struct fleet *fleet, struct instance_sim *instance)
{
    if (instance->sim && instance->changes_seen == fleet->changes.count)
        publish_changes(fleet);
    if (!instance->sim || instance->changes_seen == fleet->changes.count)
        return false;

    struct change change = fleet->changes.items[instance->changes_seen++];
    struct object *object =
        record_decode(&(struct record){.kind = change.kind, .tree = (struct value *)change.tree});

    if (object->kind == OBJECT_POD)
        assignment_read((struct pod *)object, change.tree);
    send(fleet, instance,
         (struct event){change.deleted ? EVENT_DELETE : EVENT_UPSERT, .object = object});
    return true;
}

bool fleet_pass_lineup(struct fleet *fleet, struct instance_sim *instance)
{
    if (!instance->sim || instance->lineups_seen == fleet->lineups.count)
        return false;

    const struct lease_snapshot *snapshot = &fleet->lineups.items[instance->lineups_seen++];
    struct lineup *lineup = xcalloc(1, sizeof(*lineup));
    struct arena *arena = &lineup->arena;

    lineup->own_term = arena_atom(arena, instance->term);
    for (size_t i = 0; i < MOST_INSTANCES; i++) {
        const struct instance_sim *lease = &snapshot->instances[i];

        if (lease->term)
            *arena_append(arena, &lineup->instances) = (struct shard){
                arena_atom(arena, lease->name), arena_atom(arena, lease->term),
                territory_of(lease, arena), bulletin_read(arena, lease->bulletin), .heard = true};
    }
    send(fleet, instance, (struct event){EVENT_LINEUP, .lineup = lineup});
    return true;
}

/* Writes */

static void queue_write(struct fleet *fleet, struct instance_sim *instance,
                        const struct effect *effect)
{
    struct queued_write write = {effect->type, .node = keep(fleet, effect->node)};
    struct text text = {0};

    if (effect->pod) {
        write.pod = keep(fleet, effect->pod->object.name);
        write.uid = keep(fleet, effect->pod->object.uid);
    }
    if (effect->type == EFFECT_BULLETIN) {
        instance->refusal = keep(fleet, effect->message);
        bulletin_write(&text, effect->bulletin);
    } else if (effect->type == EFFECT_ASSIGN) {
        write.version = keep(fleet, effect->assignment->version);
        assignment_write(&text, effect->assignment);
    }
    write.text = keep(fleet, text.length ? text.bytes : effect->message);
    fleet->assignments += effect->type == EFFECT_ASSIGN;
    fleet->reports += effect->type == EFFECT_WAITING;
    fleet->evictions += effect->type == EFFECT_EVICT;
    vector_push(&instance->writes, write);
    text_free(&text);
}

bool fleet_step(struct fleet *fleet, struct instance_sim *instance)
{
    struct effects effects = {0};
    struct error error;

    if (!instance->sim)
        return false;
    engine_step(instance->sim->engine, fleet->cluster->now, STEP_UNLIMITED, &effects);
    if (!engine_audit(instance->sim->engine, &error))
        fail_msg("audit of %s: %s", instance->name, error.message);
    VECTOR_EACH (effect, &effects.list)
        queue_write(fleet, instance, effect);

    bool any = effects.list.count > 0;

    effects_free(&effects);
    return any;
}

static void bind_pod(struct fleet *fleet, struct instance_sim *instance, struct queued_write write)
{
    if (!sim_get_pod(fleet->cluster, write.pod)->node_name)
        sim_patch(fleet->cluster, "Pod", write.pod, "spec: {nodeName: %s}", write.node);
    send(fleet, instance,
         (struct event){EVENT_BIND_DONE, .pod_uid = write.uid,
                        .node = sim_get_pod(fleet->cluster, write.pod)->node_name});
}

static void write_to_pod(struct fleet *fleet, struct instance_sim *instance,
                         struct queued_write write, const struct record *record)
{
    struct sim *cluster = fleet->cluster;
    char deadline[TIME_TEXT_SIZE];

    if (write.type == EFFECT_BIND) {
        bind_pod(fleet, instance, write);
    } else if (write.type == EFFECT_WAITING) {
        map_put_string(&fleet->messages, write.pod, (void *)write.text);
        sim_patch(cluster, "Pod", write.pod, "status: {nominatedNodeName: %s}",
                  write.node ? write.node : "null");
    } else if (write.type == EFFECT_EVICT) {
        sim_patch(cluster, "Pod", write.pod, "metadata: {deletionTimestamp: '%s'}",
                  time_format(cluster->now + SECONDS(30), deadline));
    } else if (write.type == EFFECT_ASSIGN &&
               string_equal(write.version,
                            value_text_at(record->tree, "metadata.resourceVersion"))) {
        sim_patch(cluster, "Pod", write.pod, "%s", write.text);
    }
}

bool fleet_write(struct fleet *fleet, struct instance_sim *instance)
{
    if (!instance->sim || instance->writes_done == instance->writes.count)
        return false;

    struct queued_write write = instance->writes.items[instance->writes_done];

    if (instance->holds_binds && write.type == EFFECT_BIND)
        return false;
    instance->writes_done++;
    publish_changes(fleet);
    if (write.type == EFFECT_BULLETIN) {
        instance->bulletin = write.text;
        publish_leases(fleet);
    } else if (write.pod && store_find(&fleet->cluster->store, "Pod", write.pod)) {
        write_to_pod(fleet, instance, write, store_find(&fleet->cluster->store, "Pod", write.pod));
    }
    return true;
}

/* Everything */

static bool exhaust(bool (*act)(struct fleet *, struct instance_sim *), struct fleet *fleet)
{
    bool any = false;

    for (size_t i = 0; i < MOST_INSTANCES; i++) {
        while (act(fleet, &fleet->instances[i]))
            any = true;
    }
    return any;
}

void fleet_settle(struct fleet *fleet)
{
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        bool any = exhaust(fleet_pass_change, fleet);

        any |= exhaust(fleet_pass_lineup, fleet);
        any |= exhaust(fleet_step, fleet);
        any |= exhaust(fleet_write, fleet);
        if (!any)
            return;
    }
    fail_msg("the instances never come to rest");
}

void fleet_advance(struct fleet *fleet, millis duration)
{
    struct sim *cluster = fleet->cluster;
    millis end = cluster->now + duration;

    fleet_settle(fleet);
    while (cluster->now < end) {
        millis wake = end;

        for (size_t i = 0; i < MOST_INSTANCES; i++) {
            if (fleet->instances[i].sim)
                wake = MIN(wake, engine_next_wake(fleet->instances[i].sim->engine));
        }
        cluster->now = MAX(wake, cluster->now + 1);
        fleet_settle(fleet);
    }
}

const char *fleet_message(const struct fleet *fleet, const char *pod)
{
    const char *message = map_get_string(&fleet->messages, pod);

    return message ? message : "";
}
