#include "engine/queue_rules.h"

#include "base/regex.h"

enum {
    LONGEST_PATH = 1024,
    DEEPEST_PATH = 32,
};

/* Filters */

static bool pattern_matches(struct engine *engine, const char *pattern, const char *text)
{
    struct error error;

    if (!pattern)
        return false;
    VECTOR_EACH (known, &engine->patterns) {
        if (known->source == pattern)
            return known->regex && regex_search(known->regex, text);
    }
    vector_push(&engine->patterns, (struct pattern){pattern, regex_compile(pattern, &error)});
    return pattern_matches(engine, pattern, text);
}

void queue_rules_forget(struct engine *engine)
{
    VECTOR_EACH (known, &engine->patterns)
        regex_free(known->regex);
    vector_free(&engine->patterns);
}

static bool filter_passes(struct engine *engine, const struct rule_filter *filter,
                          const struct submitter *submitter)
{
    bool empty = !filter->users.count && !filter->groups.count && !filter->user_pattern &&
                 !filter->group_pattern;
    bool hit = empty || atoms_contain(&filter->users, submitter->user) ||
               pattern_matches(engine, filter->user_pattern, submitter->user);

    VECTOR_EACH (group, &submitter->groups)
        hit = hit || atoms_contain(&filter->groups, *group) ||
              pattern_matches(engine, filter->group_pattern, *group);
    return hit != filter->deny;
}

/* Paths */

static const char *name_from(const struct engine *engine, const struct placement_rule *rule,
                             const struct job *job)
{
    const struct namespace_object *namespace;

    switch (rule->source) {
    case RULE_NAMED:
        return job->named_queue;
    case RULE_USER:
        return job->submitter.user;
    case RULE_FIXED:
        return rule->value;
    case RULE_NAMESPACE:
        return job->key.namespace;
    case RULE_NAMESPACE_PARENT:
        namespace
        = catalog_get(&engine->world.catalog, OBJECT_NAMESPACE, NULL, job->key.namespace);
        return namespace ? namespace->parent_queue : NULL;
    }
    return NULL;
}

static bool is_path(const char *name)
{
    return strcasecmp(name, ROOT_QUEUE) == 0 ||
           strncasecmp(name, ROOT_QUEUE ".", sizeof(ROOT_QUEUE)) == 0;
}

/* A pod may name an object wherever that is in the tree, or leave "root." off a path. */
static const struct queue *find_by_short_name(const struct queue_tree *tree, const char *name)
{
    const struct queue *queue = map_get_string(&tree->by_object_name, name);
    struct text path = {0};

    text_append(&path, ROOT_QUEUE ".");
    queue_append_name(&path, name, true);
    if (!queue)
        queue = queue_tree_find(tree, path.bytes);
    text_free(&path);
    return queue;
}

/* Sets *path to what the rule gives for the job. False if it gives nothing. */
static bool find_path(struct engine *engine, const struct placement_rule *rule,
                      const struct job *job, struct text *path)
{
    const char *name = name_from(engine, rule, job);

    text_truncate(path, 0);
    if (!name || !*name || !filter_passes(engine, &rule->filter, &job->submitter))
        return false;
    if (rule->source != RULE_USER && rule->source != RULE_NAMESPACE && is_path(name)) {
        queue_append_name(path, name, true);
        return true;
    }

    const struct queue *known = rule->source == RULE_NAMED && !rule->parent
                                    ? find_by_short_name(&engine->queues, name)
                                    : NULL;

    if (known) {
        text_append(path, known->path);
        return true;
    }
    if (!rule->parent)
        text_append(path, ROOT_QUEUE);
    else if (!find_path(engine, rule->parent, job, path) ||
             (!rule->parent->create && !queue_tree_find(&engine->queues, path->bytes)))
        return false;
    text_append_char(path, '.');
    queue_append_name(path, name, rule->source == RULE_FIXED);
    return true;
}

static bool is_well_formed(const char *path)
{
    size_t depth = 0;

    for (const char *dot = path; (dot = strchr(dot, '.')); dot++)
        depth++;
    return strlen(path) <= LONGEST_PATH && depth <= DEEPEST_PATH && !strstr(path, "..") &&
           !string_ends_with(path, ".");
}

static struct queue *nearest_ancestor(const struct queue_tree *tree, const char *path)
{
    char *prefix = xstrdup(path);
    struct queue *queue = NULL;

    for (char *dot; !queue && (dot = strrchr(prefix, '.'));) {
        *dot = '\0';
        queue = queue_tree_find(tree, prefix);
    }
    free(prefix);
    return queue;
}

/* Judging */

static bool admits(const struct queue *queue, const struct submitter *submitter)
{
    while (queue && !access_admits(&queue->settings.access, submitter))
        queue = queue->parent;
    return queue != NULL;
}

/* The first refusal is the one to tell, since it is of the queue that the job would have had. */
PRINTF_LIKE(3)
static struct queue *refuse(struct queue_choice *choice, enum reason reason, const char *format,
                            ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!choice->refusal.length) {
        choice->reason = reason;
        text_vformat(&choice->refusal, format, arguments);
    }
    va_end(arguments);
    return NULL;
}

static struct queue *accept(struct queue_tree *tree, const char *path, bool may_create,
                            const struct job *job, struct queue_choice *choice)
{
    struct queue *queue = queue_tree_find(tree, path);

    /* A queue that a rule made exists only as long as it has jobs, which must not sway the rules.
     */
    if ((!queue || queue->dynamic) && (!may_create || !is_well_formed(path)) &&
        !(queue && queue->is_parent))
        return refuse(choice, REASON_QUEUE_MISSING, "there is no queue %.300s", path);

    struct queue *nearest = queue ? queue : nearest_ancestor(tree, path);

    if (queue && queue->is_parent)
        return refuse(choice, REASON_QUEUE_NOT_LEAF,
                      "queue %s is a parent, and only a leaf queue takes pods", path);
    if (nearest->draining)
        return refuse(choice, REASON_QUEUE_CLOSED, "queue %s has been removed, and is draining",
                      nearest->path);
    if (!queue && !nearest->is_parent)
        return refuse(choice, REASON_QUEUE_MISSING, "there is no queue %s, and %s is a leaf", path,
                      nearest->path);
    if (!admits(nearest, &job->submitter))
        return refuse(choice, REASON_QUEUE_DENIED, "the user %.300s may not submit to queue %s",
                      job->submitter.user, path);
    return queue ? queue : queue_tree_create(tree, path);
}

struct queue_choice queue_rules_choose(struct engine *engine, const struct job *job)
{
    struct queue_choice choice = {0};
    struct text path = {0};

    VECTOR_EACH (rule, &engine->policy->queues.rules) {
        if (!find_path(engine, rule, job, &path))
            continue;
        choice.queue = accept(&engine->queues, path.bytes, rule->create, job, &choice);
        if (choice.queue || rule->final)
            break;
    }
    text_free(&path);
    if (choice.queue)
        text_free(&choice.refusal);
    else
        refuse(&choice, REASON_QUEUE_MISSING, "no placement rule gives the pod a queue");
    return choice;
}
