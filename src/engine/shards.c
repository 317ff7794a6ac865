#include "engine/shards.h"

#include "base/hash.h"
#include "engine/custody.h"

/* Life */

/* A gang belongs where its members run, so it may move with their node. */
static void node_changed(void *context, const struct site *site)
{
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site) {
        if (allocation_task(allocation)->gang)
            gang_unsettle(context, allocation_task(allocation)->gang);
    }
}

void engine_set_territory(struct engine *engine, const struct territory *territory, bool shared)
{
    engine->territory = territory_copy(&engine->territory_arena, territory);
    if (!shared)
        return;
    engine->shards = xcalloc(1, sizeof(*engine->shards));
    vector_push(&engine->world.cluster.observers, (struct observer){.node_added = node_changed,
                                                                    .node_removed = node_changed,
                                                                    .context = engine});
}

void shards_free(struct engine *engine)
{
    struct shards *shards = engine->shards;

    arena_free(&engine->territory_arena);
    if (!shards)
        return;
    batons_free(engine);
    timer_cancel(&engine->timers, &shards->rest_over);
    lineup_free(shards->lineup);
    vector_free(&shards->members);
    free(shards->refusal);
    free(shards);
}

/* Members */

static int compare_names(const void *first, const void *second)
{
    const struct shard *a = *(const struct shard *const *)first;
    const struct shard *b = *(const struct shard *const *)second;

    return strcmp(a->name, b->name);
}

static bool may_overlap(const struct engine *engine, const struct shard *other)
{
    return !selectors_are_disjoint(&engine->territory.selector, &other->territory.selector);
}

static void find_members(struct engine *engine)
{
    struct shards *shards = engine->shards;
    const struct lineup *lineup = shards->lineup;

    shards->members.count = 0;
    shards->self = NULL;
    VECTOR_EACH (instance, &lineup->instances) {
        if (instance->term == lineup->own_term)
            shards->self = instance;
    }
    if (!shards->self)
        return;
    VECTOR_EACH (instance, &lineup->instances) {
        if (instance == shards->self || !may_overlap(engine, instance))
            vector_push(&shards->members, instance);
    }
    vector_sort(&shards->members, compare_names);
}

/* Never 0. */
static uint64_t digest_members(const struct shards *shards)
{
    uint64_t digest = shards->serving + 2U * (shards->refusal != NULL);

    VECTOR_EACH (item, &shards->members) {
        const struct shard *member = *item;

        digest = hash_string(member->term, digest);
        digest += member != shards->self && member->bulletin.serving;
    }
    return digest ? digest : 1;
}

void shards_set_lineup(struct engine *engine, struct lineup *lineup)
{
    struct shards *shards = engine->shards;

    lineup_free(shards->lineup);
    shards->lineup = lineup;
    shards->lineup_is_new = true;
    find_members(engine);
    shards->serving &= shards->self != NULL;
    /* Pods are judged by this one from now on, even if the next undoes it before a step. */
    if (digest_members(shards) != shards->members_digest)
        shards->members_digest = 0;
}

const struct shard *shards_find_term(const struct shards *shards, atom term)
{
    VECTOR_EACH (member, &shards->members) {
        if ((*member)->term == term)
            return *member;
    }
    return NULL;
}

const struct shard *shards_find_node(const struct shards *shards, const struct node *node)
{
    VECTOR_EACH (member, &shards->members) {
        if (selector_matches(&(*member)->territory.selector, &node->labels))
            return *member;
    }
    return NULL;
}

bool engine_is_steward(const struct engine *engine)
{
    const struct shards *shards = engine->shards;

    return !shards || (shards->serving && shards->members.items[0] == shards->self);
}

/* Joining */

/* Of two that overlap, one that serves stays; failing that, the first by name. */
static bool gives_way(const struct shards *shards, const struct shard *rival)
{
    return rival->heard && (rival->bulletin.serving ||
                            (!shards->serving && strcmp(rival->name, shards->self->name) < 0));
}

static void refuse(struct engine *engine, const struct shard *rival)
{
    struct text message = {0};

    text_format(&message, "the node selector \"%s\" overlaps with the instance %s, which ",
                engine->territory.text, rival->name);
    if (*rival->territory.text)
        text_format(&message,
                    "has \"%s\": a node could match both, so make them contradict each other on "
                    "one label",
                    rival->territory.text);
    else
        text_append(&message, "has none and so uses every node");
    engine->shards->refusal = text_take(&message);
}

static void decide_whether_to_serve(struct engine *engine)
{
    struct shards *shards = engine->shards;
    bool welcome = true;

    if (!shards->self || shards->refusal)
        return;
    VECTOR_EACH (other, &shards->lineup->instances) {
        if (other == shards->self)
            continue;
        if (may_overlap(engine, other) && gives_way(shards, other)) {
            refuse(engine, other);
            shards->serving = false;
            return;
        }
        welcome &= !may_overlap(engine, other) &&
                   atoms_contain(&other->bulletin.greeted, shards->self->term);
    }
    shards->serving |= welcome;
}

static void review_lineup(struct engine *engine)
{
    struct shards *shards = engine->shards;

    decide_whether_to_serve(engine);
    batons_read_lineup(engine);

    uint64_t digest = digest_members(shards);

    if (digest == shards->members_digest)
        return;
    shards->members_digest = digest;
    shards->bulletin_owed = true;
    custody_review_all(engine);
    /* Any lane may now find room with another instance. */
    news_of_node(&engine->news, NO_NODE);
    engine->news.many_nodes = true;
    engine->usage_changed = true;
}

void shards_review(struct engine *engine)
{
    struct shards *shards = engine->shards;

    if (shards->lineup_is_new)
        review_lineup(engine);
    shards->lineup_is_new = false;
    batons_review(engine);
}

void shards_announce(struct engine *engine, struct effects *out)
{
    struct shards *shards = engine->shards;

    if (!shards->bulletin_owed)
        return;

    struct bulletin *bulletin = arena_new(&out->arena, struct bulletin);
    struct effect effect = {EFFECT_BULLETIN, .bulletin = bulletin,
                            .message = arena_copy(&out->arena, shards->refusal)};

    shards->bulletin_owed = false;
    bulletin->serial = ++shards->serial;
    bulletin->serving = shards->serving;
    VECTOR_EACH (member, &shards->members) {
        if (*member != shards->self)
            atoms_add(&bulletin->greeted, &out->arena, (*member)->term);
    }
    batons_describe(engine, bulletin, &out->arena);
    vector_push(&out->list, effect);
}
