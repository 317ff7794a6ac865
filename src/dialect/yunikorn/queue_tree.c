/* The queues of a partition, and the sums that must hold between parents and children. */
#include <strings.h>

#include "base/map.h"
#include "dialect/yunikorn/amounts.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

struct tree {
    struct config *config;
    const struct value *partition;
    VECTOR(struct queue_spec) queues;
    struct map seen; /* the value that defined each path */
};

static bool read_bound(struct config *config, const struct value *mapping, struct resources *out,
                       struct error *error)
{
    if (!yunikorn_read_amounts(config, mapping, out, error))
        return false;
    if (out->count && yunikorn_unset_if_zero(out))
        config_unsupported(config, mapping, "amounts that are all 0 set nothing, as in YuniKorn");
    return true;
}

/* What a queue and a template have in common. */
static bool read_settings(struct config *config, const struct value *item,
                          struct queue_draft *queue, struct error *error)
{
    static const char *const keys[] = {"guaranteed", "max", NULL};
    const struct value *resources = value_get(item, "resources");
    struct queue_settings *settings = &queue->spec.settings;

    queue->properties = value_get(item, "properties");
    if (!value_check_keys(resources, keys, error) ||
        !read_bound(config, value_get(resources, "guaranteed"), &settings->guaranteed, error) ||
        !read_bound(config, value_get(resources, "max"), &settings->maximum, error))
        return false;
    settings->deserved = settings->guaranteed;
    return yunikorn_max_applications(config, item, &settings->max_jobs, error) &&
           yunikorn_read_properties(config, queue, error);
}

/* YuniKorn checks no template's bounds, and a queue can't use a guarantee past its maximum. */
static void cap_guarantee(struct config *config, const struct value *item,
                          struct queue_settings *settings)
{
    bool capped = false;

    VECTOR_EACH (amount, &settings->guaranteed) {
        const struct amount *maximum = resources_find(&settings->maximum, amount->name);

        if (maximum && amount->value > maximum->value) {
            amount->value = maximum->value;
            capped = true;
        }
    }
    settings->deserved = settings->guaranteed;
    if (capped)
        config_changed(config, value_at(item, "resources.guaranteed"), "it is cut to the maximum");
}

static bool read_template(struct config *config, const struct value *item, struct queue_spec *spec,
                          struct error *error)
{
    static const char *const keys[] = {"maxapplications", "properties", "resources", NULL};
    struct queue_draft leaf = {0}; /* with no parent, since it inherits nothing */
    const struct queue_settings *settings = &leaf.spec.settings;

    if (!value_check_keys(item, keys, error))
        return false;
    if (!spec->is_parent) {
        config_unsupported(config, item, "it has no effect on a leaf; add \"parent: true\"");
        return true;
    }
    if (!read_settings(config, item, &leaf, error))
        return false;
    cap_guarantee(config, item, &leaf.spec.settings);
    if (settings->max_jobs || settings->maximum.count || settings->guaranteed.count ||
        value_first(leaf.properties)) {
        struct queue_settings *kept = arena_new(&config->policy->arena, struct queue_settings);

        *kept = *settings;
        spec->child_template = kept;
    }
    return true;
}

/* Fails if the amounts are above the maximum of the queue or of any ancestor. */
static bool check_maximums(struct config *config, const struct value *place, const char *what,
                           const struct resources *amounts, const struct queue_draft *queue,
                           struct error *error)
{
    for (; queue && amounts->count; queue = queue->parent) {
        const char *bound = arena_format(&config->arena, "the maximum of %s", queue->spec.path);

        if (!yunikorn_check_within(place, what, amounts, bound, &queue->spec.settings.maximum,
                                   error))
            return false;
    }
    return true;
}

static bool check_bounds(struct config *config, const struct value *item,
                         const struct queue_draft *queue, struct error *error)
{
    const struct queue_settings *settings = &queue->spec.settings;
    const struct value *resources = value_get(item, "resources");
    const struct value *cap = value_get(item, "maxapplications");

    if (!queue->parent)
        return !(value_get(resources, "max") || value_get(resources, "guaranteed")) ||
               value_fail(resources, error, "the root has the whole cluster, and takes none");

    int32_t most = queue->parent->spec.settings.max_jobs;

    if (most && (!settings->max_jobs || settings->max_jobs > most))
        return value_fail(cap ? cap : item, error,
                          "maxapplications must be from 1 to %d, which is that of %s", most,
                          queue->parent->spec.path);
    return check_maximums(config, value_get(resources, "guaranteed"), "the guarantee",
                          &settings->guaranteed, queue, error) &&
           check_maximums(config, value_get(resources, "max"), "the maximum", &settings->maximum,
                          queue->parent, error);
}

static bool atoms_equal(const struct atoms *a, const struct atoms *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof(atom)) == 0;
}

static bool limits_equal(const struct queue_settings *a, const struct queue_settings *b)
{
    bool equal = a->limits.count == b->limits.count;

    for (size_t i = 0; equal && i < a->limits.count; i++) {
        const struct queue_limit *one = &a->limits.items[i];
        const struct queue_limit *other = &b->limits.items[i];

        equal = one->max_jobs == other->max_jobs && atoms_equal(&one->users, &other->users) &&
                atoms_equal(&one->groups, &other->groups) &&
                resources_equal(&one->maximum, &other->maximum);
    }
    return equal;
}

static bool read_partition_limits(struct tree *tree, struct queue_draft *root, struct error *error)
{
    const struct value *list = value_get(tree->partition, "limits");
    struct queue_draft other = *root;

    if (!yunikorn_read_limits(tree->config, list, &other, error))
        return false;
    if (!root->spec.settings.limits.count)
        *root = other;
    return !value_first(list) || limits_equal(&root->spec.settings, &other.spec.settings) ||
           value_fail(list, error, "must be the same as the root queue's limits");
}

static bool read_path(struct tree *tree, const struct value *item, struct queue_draft *queue,
                      struct error *error)
{
    struct config *config = tree->config;
    const struct value *field = value_require(item, "name", error);
    const char *name = "";

    if (!field || !yunikorn_word(&config->arena, field, &name, error) ||
        !yunikorn_check_queue_name(field, name, strlen(name), error))
        return false;
    if (queue->parent)
        name = arena_format(&config->arena, "%s.%s", queue->parent->spec.path, name);
    queue->spec.path = arena_atom(&config->policy->arena, name);

    const struct value *earlier = map_get(&tree->seen, queue->spec.path);

    if (earlier)
        return value_fail(field, error, "%s is already defined on line %u", name, earlier->line);
    map_put(&tree->seen, queue->spec.path, (void *)field);
    config_kept(config, item);
    return true;
}

/* All but its children. */
static bool read_own_fields(struct tree *tree, const struct value *item, struct queue_draft *queue,
                            struct error *error)
{
    static const char *const keys[] = {
        "name",      "parent", "resources", "maxapplications", "properties", "adminacl",
        "submitacl", "limits", "queues",    "childtemplate",   NULL};
    struct config *config = tree->config;
    struct queue_spec *spec = &queue->spec;

    if (!value_check_keys(item, keys, error) || !read_path(tree, item, queue, error) ||
        !value_as_bool(value_get(item, "parent"), &spec->is_parent, error))
        return false;
    config_kept(config, value_get(item, "parent"));
    spec->is_parent = spec->is_parent || !queue->parent || value_first(value_get(item, "queues"));
    return read_settings(config, item, queue, error) && check_bounds(config, item, queue, error) &&
           yunikorn_read_access(config, value_get(item, "submitacl"), &spec->settings.access,
                                error) &&
           yunikorn_read_access(config, value_get(item, "adminacl"), &spec->settings.access,
                                error) &&
           yunikorn_read_limits(config, value_get(item, "limits"), queue, error) &&
           read_template(config, value_get(item, "childtemplate"), spec, error);
}

static void add_amounts(struct arena *arena, struct resources *sum, const struct resources *more)
{
    VECTOR_EACH (amount, more)
        resources_set(sum, arena, amount->name,
                      saturating_add(resources_get(sum, amount->name), amount->value));
}

/* Keeps the queue, reads those below it, and adds what it is promised to its siblings' sum. */
static bool add_subtree(struct tree *tree, const struct queue_draft *queue,
                        const struct value *children, struct resources *promised,
                        struct error *error)
{
    static const char what[] = "the sum of their guarantees";
    const struct resources *own = &queue->spec.settings.guaranteed;
    struct resources sum = {0};

    vector_push(&tree->queues, queue->spec);
    if (!value_check_array(children, error))
        return false;
    VALUE_EACH (item, children) {
        struct queue_draft child = {.parent = queue};

        if (!read_own_fields(tree, item, &child, error) ||
            !add_subtree(tree, &child, value_get(item, "queues"), &sum, error))
            return false;
    }
    add_amounts(&tree->config->arena, promised, own->count ? own : &sum);
    return yunikorn_check_within(children, what, &sum, "their parent's", own, error) &&
           check_maximums(tree->config, children, what, &sum, queue, error);
}

static bool read_from_root(struct tree *tree, struct error *error)
{
    const struct value *top = value_require(tree->partition, "queues", error);
    struct queue_draft root = {0};
    struct resources promised = {0};

    if (!top || !value_check_array(top, error))
        return false;

    const char *name = top->count == 1 ? value_text_at(top->first, "name") : NULL;

    if (name && strcasecmp(name, ROOT_QUEUE) == 0) {
        if (!read_own_fields(tree, top->first, &root, error))
            return false;
        top = value_get(top->first, "queues");
    } else {
        root.spec =
            (struct queue_spec){.path = arena_atom(&tree->config->policy->arena, ROOT_QUEUE),
                                .is_parent = true,
                                .settings.job_order = JOBS_FAIR};
    }
    return read_partition_limits(tree, &root, error) &&
           add_subtree(tree, &root, top, &promised, error);
}

bool yunikorn_read_tree(struct config *config, const struct value *partition, struct error *error)
{
    struct tree tree = {.config = config, .partition = partition};
    struct policy *policy = config->policy;
    bool good = read_from_root(&tree, error);

    arena_slice(&policy->arena, &policy->queues.queues, tree.queues.count);
    for (size_t i = 0; i < tree.queues.count; i++)
        policy->queues.queues.items[i] = tree.queues.items[i];
    vector_free(&tree.queues);
    map_free(&tree.seen);
    return good;
}
