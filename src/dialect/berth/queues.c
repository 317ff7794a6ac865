/* The queue tree: "rootQueue" is the root's own settings, and "queues" all that is below it. */
#include <ctype.h>

#include "base/map.h"
#include "dialect/berth/queue_settings.h"

enum {
    LONGEST_NAME = 253
};

struct tree_reading {
    struct decoder *decoder;
    struct config *config;
    VECTOR(struct queue_spec) specs;
    struct map seen; /* path to the value that gave it */
};

/* Reading */

static const struct queue_settings *read_template(struct decoder *decoder, struct arena *arena,
                                                  const struct value *queue)
{
    const struct value *mapping = value_get(queue, "childTemplate");

    if (!mapping)
        return NULL;

    struct queue_settings *settings = arena_new(arena, struct queue_settings);

    *settings = read_queue_settings(decoder, arena, mapping, NULL);
    return settings;
}

static void read_root(struct decoder *decoder, struct config *config, const struct value *value)
{
    struct arena *arena = &config->policy->arena;
    struct queue_spec *root = &config->policy->queues.queues.items[0];

    root->settings = read_queue_settings(decoder, arena, value, NAMES("childTemplate"));
    root->settings.access.everyone |= !value_get(value, "access");
    root->child_template = read_template(decoder, arena, value);
    keep_each(config, value);
}

static atom read_path(struct tree_reading *tree, const struct value *item, atom parent)
{
    const struct value *value = read_required(tree->decoder, item, "name");
    const char *name = read_string(tree->decoder, value, "");
    struct text path = {0};
    bool valid = strlen(name) <= LONGEST_NAME;

    text_format(&path, "%s.", parent);
    for (const char *at = name; *at; at++) {
        valid = valid && (isalnum((unsigned char)*at) || strchr("-_:#/@", *at));
        text_append_char(&path, (char)tolower((unsigned char)*at));
    }

    atom result = arena_atom(&tree->config->policy->arena, text_string(&path));

    text_free(&path);
    if (!valid)
        value_fail(value, decoder_fault(tree->decoder),
                   "\"%.80s\" must be at most %d letters, digits and -_:#/@%s", name, LONGEST_NAME,
                   strchr(name, '.') ? "; list a child under its parent's \"children\"" : "");
    if (value && map_get(&tree->seen, result))
        value_fail(value, decoder_fault(tree->decoder), "there is already a queue %s", result);
    map_put(&tree->seen, result, (void *)item);
    return result;
}

static void report_queue(struct config *config, const struct value *item, atom path)
{
    VALUE_EACH (member, item) {
        if (string_equal(member->key, "name") && string_equal(path, ROOT_QUEUE "." ROOT_QUEUE))
            config_changed(config, member, "it is %s; the root's own settings go in rootQueue",
                           path);
        else if (!string_equal(member->key, "children"))
            config_kept(config, member);
    }
}

static void add_amounts(struct resources *sum, struct arena *arena, const struct resources *amounts)
{
    VECTOR_EACH (amount, amounts)
        resources_set(sum, arena, amount->name,
                      saturating_add(resources_get(sum, amount->name), amount->value));
}

/* Returns, in the config's arena, what is promised in the parent: to it, or else below it. */
static struct resources read_children(struct tree_reading *tree, const struct value *list,
                                      const struct queue_spec *parent)
{
    struct decoder *decoder = tree->decoder;
    struct arena *arena = &tree->config->policy->arena;
    struct resources promised = {0};

    VALUE_EACH (item, read_list(decoder, list)) {
        const struct value *children = value_get(item, "children");
        struct queue_spec spec = {.is_parent = children};

        spec.settings =
            read_queue_settings(decoder, arena, item, NAMES("name", "children", "childTemplate"));
        spec.path = read_path(tree, item, parent->path);
        spec.child_template = read_template(decoder, arena, item);
        if (spec.child_template && !children)
            value_fail(value_get(item, "childTemplate"), decoder_fault(decoder),
                       "is for a parent; add \"children: []\" to make this queue one");
        report_queue(tree->config, item, spec.path);
        vector_push(&tree->specs, spec);

        struct resources below = read_children(tree, children, &spec);

        add_amounts(&promised, &tree->config->arena, &below);
    }
    check_within(decoder, list, "together they are guaranteed", &promised,
                 "their parent's guarantee", &parent->settings.guaranteed);
    check_within(decoder, list, "together they are guaranteed", &promised, "their parent's maximum",
                 &parent->settings.maximum);
    VECTOR_EACH (amount, &parent->settings.guaranteed)
        resources_set(&promised, &tree->config->arena, amount->name, amount->value);
    return promised;
}

static void read_queues(struct decoder *decoder, struct config *config, const struct value *list)
{
    struct queue_policy *policy = &config->policy->queues;
    struct tree_reading tree = {.decoder = decoder, .config = config};
    struct queue_spec root = policy->queues.items[0];

    if (policy->queues.count > 1)
        config_changed(config, list, "it replaces the earlier queues");
    vector_push(&tree.specs, root);
    read_children(&tree, list, &root);
    arena_slice(&config->policy->arena, &policy->queues, tree.specs.count);
    memcpy(policy->queues.items, tree.specs.items, tree.specs.count * ITEM_SIZE(&tree.specs));
    /* Where there are queues, a pod that misspells one must not slip past its limits. */
    if (policy->rules.items == config->built_in_rules)
        policy->rules.items[0].final = true;
    vector_free(&tree.specs);
    map_free(&tree.seen);
}

/* Writing */

static void write_spec(const struct queue_spec *spec, struct arena *arena, struct value *mapping)
{
    write_queue_settings(&spec->settings, arena, mapping);
    if (spec->child_template && spec->is_parent)
        write_queue_settings(spec->child_template, arena,
                             value_add_object(arena, mapping, "childTemplate"));
}

static void write_root(const struct policy *policy, struct arena *arena, struct value *document,
                       const char *key)
{
    struct value *mapping = value_add_object(arena, document, key);

    write_spec(&policy->queues.queues.items[0], arena, mapping);
    /* Left out, it would admit everyone. */
    if (!value_get(mapping, "access"))
        value_add_bool(arena, value_add_object(arena, mapping, "access"), "everyone", false);
}

static void write_queues(const struct policy *policy, struct arena *arena, struct value *document,
                         const char *key)
{
    struct map items = {0}; /* path to its mapping */
    struct value *top = value_add_array(arena, document, key);

    for (size_t i = 1; i < policy->queues.queues.count; i++) {
        const struct queue_spec *spec = &policy->queues.queues.items[i];
        const char *dot = strrchr(spec->path, '.');
        struct value *parent = map_get_bytes(&items, spec->path, (size_t)(dot - spec->path));

        if (parent && !value_get(parent, "children"))
            value_add_array(arena, parent, "children");

        struct value *item = value_add_object(arena, parent ? parent->last : top, NULL);

        value_add_string(arena, item, "name", dot + 1);
        write_spec(spec, arena, item);
        if (spec->is_parent)
            value_add_array(arena, item, "children");
        map_put_bytes(&items, spec->path, strlen(spec->path), item);
    }
    map_free(&items);
}

const struct section root_queue_section = {"rootQueue", read_root, write_root};
const struct section queues_section = {"queues", read_queues, write_queues};
