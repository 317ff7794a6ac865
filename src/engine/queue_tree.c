#include <ctype.h>

#include "engine/state.h"

/* A chain of parents longer than this is taken for a cycle. */
enum {
    DEEPEST_OBJECT = 32
};

void queue_append_name(struct text *path, const char *name, bool keep_dots)
{
    for (; *name; name++) {
        if (*name == '.' && !keep_dots)
            text_append(path, "_dot_");
        else
            text_append_char(path, (char)tolower((unsigned char)*name));
    }
}

bool queue_has_cap(const struct queue *queue)
{
    const struct queue_settings *settings = &queue->settings;

    return settings->maximum.count || settings->max_jobs || settings->limits.count ||
           (queue->parent && queue->parent->withheld.count);
}

bool queue_is_within(const struct queue *queue, const struct queue *ancestor)
{
    while (queue && queue != ancestor)
        queue = queue->parent;
    return queue != NULL;
}

struct queue *queue_tree_find(const struct queue_tree *tree, const char *path)
{
    return map_get_string(&tree->by_path, path);
}

/* Settings */

static void set_settings(struct queue *queue, const struct queue_settings *settings)
{
    struct arena arena = {0};

    queue->settings = queue_settings_copy(&arena, settings);
    arena_free(&queue->arena);
    queue->arena = arena;
}

static void apply_template(struct queue *queue)
{
    const struct queue *ancestor = queue->parent;

    while (ancestor && !ancestor->child_template)
        ancestor = ancestor->parent;
    set_settings(queue, ancestor && !queue->is_parent ? ancestor->child_template
                                                      : &(struct queue_settings){0});
}

bool namespace_shapes_queues(const struct namespace_object *namespace)
{
    return namespace && (namespace->parent_queue || namespace->queue_maximum.count ||
                         namespace->queue_guaranteed.count || namespace->queue_max_jobs);
}

void queue_take_namespace_quota(struct queue *queue, const struct namespace_object *namespace)
{
    struct queue_settings settings = queue->settings;

    if (!queue->dynamic || !namespace_shapes_queues(namespace))
        return;
    if (namespace->queue_maximum.count)
        settings.maximum = namespace->queue_maximum;
    if (namespace->queue_guaranteed.count)
        settings.guaranteed = settings.deserved = namespace->queue_guaranteed;
    if (namespace->queue_max_jobs)
        settings.max_jobs = namespace->queue_max_jobs;
    /* Limits that have jobs point into the present copy, so that stays until the next rebuild. */
    if (!resources_equal(&settings.maximum, &queue->settings.maximum) ||
        !resources_equal(&settings.guaranteed, &queue->settings.guaranteed) ||
        settings.max_jobs != queue->settings.max_jobs)
        queue->settings = queue_settings_copy(&queue->arena, &settings);
}

/* Growing */

static struct queue *ensure(struct queue_tree *tree, const char *path, bool is_parent)
{
    struct queue *queue = queue_tree_find(tree, path);
    const char *last_dot = strrchr(path, '.');

    if (queue)
        return queue;
    queue = xcalloc(1, sizeof(*queue));
    if (last_dot) {
        char *parent_path = xstrndup(path, (size_t)(last_dot - path));

        queue->parent = ensure(tree, parent_path, true);
        list_append(&queue->parent->children, &queue->in_parent);
        free(parent_path);
    }
    queue->path = atom_intern(path);
    queue->serial = ++tree->next_serial;
    queue->is_parent = is_parent;
    queue->dynamic = true;
    queue->quota.queue = queue;
    apply_template(queue);
    map_put_string(&tree->by_path, queue->path, queue);
    list_append(&tree->all, &queue->link);
    return queue;
}

struct queue *queue_tree_create(struct queue_tree *tree, const char *path)
{
    return ensure(tree, path, false);
}

static struct queue *define(struct queue_tree *tree, const char *path, bool is_parent,
                            const struct queue_settings *settings)
{
    struct queue *queue = ensure(tree, path, is_parent);

    queue->dynamic = false;
    queue->draining = false;
    queue->is_parent |= is_parent;
    if (queue->parent)
        queue->parent->is_parent = true;
    set_settings(queue, settings);
    return queue;
}

/* Objects */

/* An object whose parent is missing, or that is part of a cycle, goes under the root. */
static void append_object_path(struct text *path, const struct queue_object *object,
                               const struct queue_object_policy *policy,
                               const struct catalog *catalog)
{
    const struct queue_object *chain[DEEPEST_OBJECT];
    size_t depth = 0;

    while (object && strcmp(object->object.name, ROOT_QUEUE) != 0 && depth < DEEPEST_OBJECT) {
        chain[depth++] = object;
        object = policy->use == QUEUE_OBJECTS_FLAT
                     ? NULL
                     : catalog_get_in(catalog, OBJECT_QUEUE, object->object.family, NULL,
                                      object->parent);
    }
    if (depth == DEEPEST_OBJECT)
        depth = 1;
    text_append(path, ROOT_QUEUE);
    while (depth--) {
        text_append_char(path, '.');
        queue_append_name(path, chain[depth]->object.name, false);
    }
}

static struct queue_settings settings_of(const struct queue_object *object,
                                         const struct queue_object_policy *policy)
{
    struct queue_settings settings = object->settings;

    settings.job_order = policy->job_order;
    settings.share_before_priority = policy->share_before_priority;
    settings.access.everyone = true;
    if (policy->ignore_weights)
        settings.weight = 0;
    if (policy->ignore_deserved)
        settings.deserved.count = 0;
    if (policy->ignore_limits)
        settings.maximum.count = settings.guaranteed.count = 0;
    if (policy->ignore_node_affinity) {
        settings.required_nodes = (struct node_selector){0};
        settings.preferred_nodes.count = 0;
    }
    return settings;
}

static bool follows_lineage(const struct queue_object *object,
                            const struct queue_object_policy *policy)
{
    return object->lineage.count && policy->use == QUEUE_OBJECTS_TREE && !policy->ignore_weights;
}

/* Defines the ancestors that nothing else has, and appends the object's own path. */
static void define_lineage(struct queue_tree *tree, const struct queue_object *object,
                           struct text *path)
{
    text_append(path, ROOT_QUEUE);
    for (size_t i = 0; i < object->lineage.count; i++) {
        const struct lineage_step *step = &object->lineage.items[i];

        text_append_char(path, '.');
        queue_append_name(path, step->name, false);

        const struct queue *known = queue_tree_find(tree, path->bytes);

        if (i + 1 < object->lineage.count && (!known || known->dynamic || known->draining))
            define(tree, path->bytes, true, &(struct queue_settings){.weight = step->weight});
    }
}

static void define_objects(struct queue_tree *tree, const struct queue_object_policy *policy,
                           const struct catalog *catalog)
{
    struct text path = {0};

    LIST_EACH (entry, &catalog->entries[OBJECT_QUEUE], struct catalog_entry, link) {
        const struct queue_object *object = (const struct queue_object *)entry->object;
        struct queue_settings settings = settings_of(object, policy);

        text_truncate(&path, 0);
        if (follows_lineage(object, policy)) {
            define_lineage(tree, object, &path);
            settings.weight = object->lineage.items[object->lineage.count - 1].weight;
        } else {
            append_object_path(&path, object, policy, catalog);
        }

        /* The root's object only takes a status: it would otherwise undo the configured root. */
        struct queue *queue = strcmp(path.bytes, ROOT_QUEUE) == 0
                                  ? tree->root
                                  : define(tree, path.bytes, false, &settings);

        if (queue->object_name)
            continue;
        queue->object_name = atom_intern(object->object.name);
        queue->status_owed = true;
        map_put_string(&tree->by_object_name, queue->object_name, queue);
    }
    text_free(&path);
}

/* Rebuilding */

static void undefine(struct queue_tree *tree, struct queue *queue)
{
    if (queue->object_name)
        map_remove_string(&tree->by_object_name, queue->object_name);
    atom_assign(&queue->object_name, NULL);
    tally_free(&queue->withheld);
    queue->child_template = NULL;
    queue->draining = !queue->dynamic;
    queue->is_parent = queue->dynamic && queue->is_parent;
}

void queue_tree_rebuild(struct queue_tree *tree, const struct queue_policy *policy,
                        const struct catalog *catalog)
{
    struct text path = {0};

    LIST_EACH (queue, &tree->all, struct queue, link)
        undefine(tree, queue);
    tree->root = define(tree, ROOT_QUEUE, true, &(struct queue_settings){.access.everyone = true});
    VECTOR_EACH (spec, &policy->queues) {
        text_truncate(&path, 0);
        queue_append_name(&path, spec->path, true);
        define(tree, text_string(&path), spec->is_parent, &spec->settings)->child_template =
            spec->child_template;
    }
    text_free(&path);
    if (policy->objects.use != QUEUE_OBJECTS_IGNORED)
        define_objects(tree, &policy->objects, catalog);
    LIST_EACH (queue, &tree->all, struct queue, link) {
        if (queue->dynamic) {
            queue->draining = queue->parent->draining || !queue->parent->is_parent;
            apply_template(queue);
        } else if (queue->parent && !queue->draining && queue->settings.withholds_guarantee) {
            tally_add(&queue->parent->withheld, &queue->settings.guaranteed, 1);
        }
    }
}

/* Pruning */

static void destroy(struct engine *engine, struct queue *queue)
{
    struct queue_tree *tree = &engine->queues;

    undefine(tree, queue);
    order_drop_stakes(&engine->order, &queue->stakes);
    if (queue->parent)
        list_remove(&queue->parent->children, &queue->in_parent);
    list_remove(&tree->all, &queue->link);
    map_remove_string(&tree->by_path, queue->path);
    atom_release(queue->path);
    arena_free(&queue->arena);
    account_free(&queue->quota.account);
    tally_free(&queue->reported);
    tally_free(&queue->demand);
    free(queue);
}

static bool is_unwanted(const struct queue *queue)
{
    return (queue->dynamic || queue->draining) && !queue->jobs && !queue->children.count;
}

void queue_tree_prune(struct engine *engine, struct queue *queue)
{
    while (queue && is_unwanted(queue)) {
        struct queue *parent = queue->parent;

        destroy(engine, queue);
        queue = parent;
    }
}

void queue_tree_prune_all(struct engine *engine, bool all)
{
    for (struct link *link = engine->queues.all.last, *previous; link; link = previous) {
        struct queue *queue = CONTAINER_OF(link, struct queue, link);

        previous = link->previous;
        if (all || is_unwanted(queue))
            destroy(engine, queue);
    }
}
