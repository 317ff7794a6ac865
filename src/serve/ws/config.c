/* The policy, as far as a queues.yaml can say it. */
#include <inttypes.h>

#include "codec/time.h"
#include "codec/yaml_writer.h"
#include "dialect/config.h"
#include "serve/ws/parts.h"

struct printer {
    struct arena *arena;
    bool for_yaml;
};

/* YuniKorn's JSON has its Go fields' names, and its YAML the same in lower case. */
static const char *key_of(const struct printer *printer, const char *field)
{
    char *key = arena_copy(printer->arena, field);

    return printer->for_yaml ? string_to_lower(key) : key;
}

static struct value *add_object(const struct printer *printer, struct value *parent,
                                const char *field)
{
    return value_add_object(printer->arena, parent, key_of(printer, field));
}

static struct value *add_array(const struct printer *printer, struct value *parent,
                               const char *field)
{
    return value_add_array(printer->arena, parent, key_of(printer, field));
}

static void add_string(const struct printer *printer, struct value *parent, const char *field,
                       const char *string)
{
    if (string && *string)
        value_add_string(printer->arena, parent, key_of(printer, field), string);
}

static void add_names(const struct printer *printer, struct value *parent, const char *field,
                      const struct atoms *names, const char *pattern)
{
    struct value *list = names->count || pattern ? add_array(printer, parent, field) : NULL;

    VECTOR_EACH (name, names)
        value_add_string(printer->arena, list, NULL, *name);
    if (pattern)
        value_add_string(printer->arena, list, NULL, pattern);
}

static void add_amounts(const struct printer *printer, struct value *parent, const char *field,
                        const struct resources *amounts)
{
    struct value *map = amounts->count ? add_object(printer, parent, field) : NULL;

    VECTOR_EACH (amount, amounts)
        value_add_string(printer->arena, map, ws_resource_name(amount->name),
                         arena_format(printer->arena, "%" PRId64 "%s", amount->value,
                                      amount->name == RESOURCE_CPU ? "m" : ""));
}

static void add_job_cap(const struct printer *printer, struct value *parent, int32_t cap)
{
    if (cap)
        value_add_integer(printer->arena, parent, key_of(printer, "MaxApplications"), cap);
}

/* Queues */

struct value *ws_properties(const struct queue_settings *settings, struct arena *arena)
{
    struct value *map = value_create(arena, VALUE_OBJECT, NULL);
    char buffer[TIME_TEXT_SIZE];

    /* These two are inherited, so a default must be said too. */
    value_add_string(arena, map, "application.sort.policy",
                     settings->job_order == JOBS_FAIR ? "fair" : "fifo");
    value_add_string(arena, map, "application.sort.priority",
                     settings->share_before_priority ? "disabled" : "enabled");
    if (settings->priority_fence)
        value_add_string(arena, map, "priority.policy", "fence");
    if (settings->priority_offset)
        value_add_string(arena, map, "priority.offset",
                         arena_format(arena, "%" PRId32, settings->priority_offset));
    if (settings->preemption_fence || settings->unreclaimable)
        value_add_string(arena, map, "preemption.policy",
                         settings->unreclaimable ? "disabled" : "fence");
    if (settings->preemption_delay)
        value_add_string(arena, map, "preemption.delay",
                         duration_format(settings->preemption_delay, buffer));
    return map;
}

static void add_shared_settings(const struct printer *printer, struct value *parent,
                                const struct queue_settings *settings)
{
    if (settings->guaranteed.count || settings->maximum.count) {
        struct value *resources = add_object(printer, parent, "Resources");

        add_amounts(printer, resources, "Guaranteed", &settings->guaranteed);
        add_amounts(printer, resources, "Max", &settings->maximum);
    }
    add_job_cap(printer, parent, settings->max_jobs);
    value_append(parent, key_of(printer, "Properties"), ws_properties(settings, printer->arena));
}

static void add_access(const struct printer *printer, struct value *queue,
                       const struct access_list *access)
{
    struct text list = {0};

    VECTOR_EACH (user, &access->users)
        text_format(&list, "%s%s", user == access->users.items ? "" : ",", *user);
    VECTOR_EACH (group, &access->groups)
        text_format(&list, "%s%s", group == access->groups.items ? " " : ",", *group);
    add_string(printer, queue, "SubmitACL", access->everyone ? "*" : text_string(&list));
    text_free(&list);
}

static struct value *describe_queue(const struct printer *printer, const struct queue_spec *spec)
{
    const struct queue_settings *settings = &spec->settings;
    struct value *queue = value_create(printer->arena, VALUE_OBJECT, NULL);
    const char *last_dot = strrchr(spec->path, '.');

    add_string(printer, queue, "Name", last_dot ? last_dot + 1 : spec->path);
    if (spec->is_parent)
        value_add_bool(printer->arena, queue, key_of(printer, "Parent"), true);
    add_shared_settings(printer, queue, settings);
    add_access(printer, queue, &settings->access);
    if (spec->child_template)
        add_shared_settings(printer, add_object(printer, queue, "ChildTemplate"),
                            spec->child_template);

    struct value *limits = settings->limits.count ? add_array(printer, queue, "Limits") : NULL;

    VECTOR_EACH (limit, &settings->limits) {
        struct value *item = value_add_object(printer->arena, limits, NULL);

        add_names(printer, item, "Users", &limit->users, NULL);
        add_names(printer, item, "Groups", &limit->groups, NULL);
        add_amounts(printer, item, "MaxResources", &limit->maximum);
        add_job_cap(printer, item, limit->max_jobs);
    }
    return queue;
}

static void add_queues(const struct printer *printer, struct value *partition,
                       const struct queue_policy *policy)
{
    const char *key = key_of(printer, "Queues");
    struct map by_path = {0};

    VECTOR_EACH (spec, &policy->queues) {
        const char *last_dot = strrchr(spec->path, '.');
        struct value *queue = describe_queue(printer, spec);
        struct value *parent =
            last_dot ? map_get_bytes(&by_path, spec->path, (size_t)(last_dot - spec->path)) : NULL;

        if (!parent)
            parent = partition;
        if (!string_equal(parent->last->key, key))
            value_add_array(printer->arena, parent, key);
        value_append(parent->last, NULL, queue);
        map_put_bytes(&by_path, spec->path, strlen(spec->path), queue);
    }
    map_free(&by_path);
}

/* Rules */

static const struct {
    const char *name;
    const char *tag;
} rule_words[] = {
    [RULE_NAMED] = {"provided", NULL},
    [RULE_USER] = {"user", NULL},
    [RULE_FIXED] = {"fixed", NULL},
    [RULE_NAMESPACE] = {"tag", "namespace"},
    [RULE_NAMESPACE_PARENT] = {"tag", "namespace.parentqueue"},
};

static bool filter_is_set(const struct rule_filter *filter)
{
    return filter->deny || filter->users.count || filter->groups.count || filter->user_pattern ||
           filter->group_pattern;
}

static void fill_configured_rule(const struct printer *printer, struct value *item,
                                 const struct placement_rule *rule)
{
    const struct rule_filter *filter = &rule->filter;

    add_string(printer, item, "Name", rule_words[rule->source].name);
    add_string(printer, item, "Value", rule->value ? rule->value : rule_words[rule->source].tag);
    if (rule->create)
        value_add_bool(printer->arena, item, key_of(printer, "Create"), true);
    if (filter_is_set(filter)) {
        struct value *map = add_object(printer, item, "Filter");

        add_string(printer, map, "Type", filter->deny ? "deny" : "allow");
        add_names(printer, map, "Users", &filter->users, filter->user_pattern);
        add_names(printer, map, "Groups", &filter->groups, filter->group_pattern);
    }
    if (rule->parent)
        fill_configured_rule(printer, add_object(printer, item, "Parent"), rule->parent);
}

static void fill_active_rule(const struct printer *printer, struct value *item,
                             const struct placement_rule *rule)
{
    const struct rule_filter *filter = &rule->filter;

    add_string(printer, item, "name", rule_words[rule->source].name);

    struct value *parameters = add_object(printer, item, "parameters");

    add_string(printer, parameters, "create", rule->create ? "true" : "false");
    add_string(printer, parameters, "tagName", rule_words[rule->source].tag);
    if (rule->source == RULE_FIXED) {
        add_string(printer, parameters, "queue", rule->value);
        add_string(printer, parameters, "qualified",
                   string_starts_with(rule->value, ROOT_QUEUE ".") ? "true" : "false");
    }
    if (filter_is_set(filter)) {
        struct value *map = add_object(printer, item, "filter");

        add_string(printer, map, "type", filter->deny ? "deny" : "allow");
        add_names(printer, map, "userList", &filter->users, NULL);
        add_names(printer, map, "groupList", &filter->groups, NULL);
        add_string(printer, map, "userExp", filter->user_pattern);
        add_string(printer, map, "groupExp", filter->group_pattern);
    }
    if (rule->parent)
        fill_active_rule(printer, add_object(printer, item, "parentRule"), rule->parent);
}

struct value *ws_placement_rules(const struct policy *policy, struct arena *arena)
{
    struct value *list = value_create(arena, VALUE_ARRAY, NULL);

    VECTOR_EACH (rule, &policy->queues.rules)
        fill_active_rule(&(struct printer){.arena = arena}, value_add_object(arena, list, NULL),
                         rule);
    return list;
}

/* The whole */

const struct score_setting *ws_node_order(const struct policy *policy)
{
    const struct profile *profile = policy_find_profile(policy, "yunikorn");

    VECTOR_EACH (score, &(profile ? profile : policy->profiles.items)->scores) {
        if (string_equal(score->plugin, "NodeResourcesFit"))
            return score;
    }
    return NULL;
}

const char *ws_node_order_name(const struct score_setting *score)
{
    return score && score->strategy == MOST_ALLOCATED ? "binpacking" : "fair";
}

static void add_node_order(const struct printer *printer, struct value *partition,
                           const struct score_setting *score)
{
    struct value *order = add_object(printer, partition, "NodeSortPolicy");

    add_string(printer, order, "Type", ws_node_order_name(score));
    if (!score)
        return;

    struct value *weights = add_object(printer, order, "ResourceWeights");

    VECTOR_EACH (resource, &score->resources)
        value_add_integer(printer->arena, weights, ws_resource_name(resource->name),
                          resource->weight);
}

struct value *ws_config(const struct policy *policy, struct arena *arena, bool for_yaml)
{
    const struct printer printer = {arena, for_yaml};
    struct value *document = value_create(arena, VALUE_OBJECT, NULL);
    struct value *partition =
        value_add_object(arena, add_array(&printer, document, "Partitions"), NULL);

    add_string(&printer, partition, "Name", WS_PARTITION);
    add_queues(&printer, partition, &policy->queues);

    struct value *rules = add_array(&printer, partition, "PlacementRules");

    VECTOR_EACH (rule, &policy->queues.rules)
        fill_configured_rule(&printer, value_add_object(arena, rules, NULL), rule);
    value_add_bool(arena, add_object(&printer, partition, "Preemption"),
                   key_of(&printer, "Enabled"), policy->preemption.enabled);
    add_node_order(&printer, partition, ws_node_order(policy));
    return document;
}

void ws_serve_config(const struct website *site, const struct request *request,
                     struct http_reply *reply)
{
    bool for_yaml = !string_equal(request_header(request, "Accept"), "application/json");
    const struct value *document = ws_config(engine_policy(site->engine), &reply->arena, for_yaml);

    if (for_yaml) {
        reply->content_type = "application/x-yaml; charset=utf-8";
        yaml_write(&reply->body, document);
    } else {
        json_value(&answer_begin(site, reply)->json, NULL, document);
    }
}

void ws_serve_rules(const struct website *site, const struct request *request,
                    struct http_reply *reply)
{
    if (ws_check_partition(request, reply))
        json_value(&answer_begin(site, reply)->json, NULL,
                   ws_placement_rules(engine_policy(site->engine), &reply->arena));
}

void ws_serve_validation(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    /* Any site's page can make a browser post to loopback, and reading a file takes time. */
    if (request_header(request, "Origin") && !site->access) {
        ws_error(reply, 403, "a browser may post here only with a token");
        return;
    }

    struct json_writer *json = &answer_begin(site, reply)->json;
    struct config *config = config_create(engine_has_plugin);
    struct error error;
    bool allowed =
        config_read_bytes(config, "queues.yaml", request->body, request->body_length, &error);

    config_free(config);
    json_begin_object(json, NULL);
    json_bool(json, "allowed", allowed);
    if (!allowed)
        json_string(json, "reason", error.message);
    json_end_object(json);
}
