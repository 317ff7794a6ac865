/* The input as the labels and annotations of a tenant's objects, whose other fields are fixed. Each
 * line reads "annotation KEY=VALUE" or "label KEY=VALUE", or else is a word of `subjects`, which
 * creates that object with the keys above it. Whatever they say, another tenant's pod must be
 * placed on a node that is kept for it. */
#include "codec/json.h"
#include "support/fuzz.h"
#include "support/live_engine.h"

enum {
    MOST_OBJECTS = 12
};

#define POD "'apiVersion':'v1','kind':'Pod','spec':{'schedulerName':'berth',"
#define REQUEST "'containers':[{'name':'c','resources':{'requests':{'cpu':'1'}}}]"
#define NODE "'apiVersion':'v1','kind':'Node','status':{'allocatable':{'cpu':'3','pods':'8'}}"
#define SHARE "'containers':[{'name':'c','resources':{'requests':{'volcano.sh/vgpu-number':'1'}}}]"
#define GPU_NODE                       \
    "'apiVersion':'v1','kind':'Node'," \
    "'status':{'allocatable':{'cpu':'3','pods':'8','volcano.sh/vgpu-number':'8'}}"
#define VOLCANO "'apiVersion':'scheduling.volcano.sh/v1beta1',"

static const struct subject {
    const char *word;
    const char *name; /* NULL for a new one each time */
    const char *fields;
} subjects[] = {
    {"pod", NULL, POD REQUEST "}"},
    {"running", NULL, POD REQUEST ",'nodeName':'shared'}"},
    {"node", "shared", NODE},
    {"sharing", NULL, POD SHARE "}"},
    {"shared", NULL, POD SHARE ",'nodeName':'shared'}"},
    {"gpus", "shared", GPU_NODE},
    {"namespace", "tenant", "'apiVersion':'v1','kind':'Namespace'"},
    {"group", "group", VOLCANO "'kind':'PodGroup','spec':{'minMember':2}"},
    {"queue", "queue", VOLCANO "'kind':'Queue','spec':{'weight':1}"},
    {"class", "class", "'apiVersion':'scheduling.k8s.io/v1','kind':'PriorityClass','value':1"},
};

struct tenant {
    struct arena arena;
    struct live_engine live;
    struct value *labels;
    struct value *annotations;
    int objects;
};

static void create(struct tenant *tenant, const char *namespace, const char *name,
                   const char *fields)
{
    struct arena *arena = &tenant->arena;
    char *json = arena_format(arena, "{%s}", fields);
    struct error error;

    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';

    struct value *object = json_parse(arena, json, strlen(json), &error);
    struct value *metadata = value_add_object(arena, object, "metadata");

    value_add_string(arena, metadata, "namespace", namespace);
    value_add_string(arena, metadata, "name", name);
    value_add_string(arena, metadata, "uid", name);
    if (tenant->labels)
        value_append(metadata, "labels", value_copy(arena, tenant->labels));
    if (tenant->annotations)
        value_append(metadata, "annotations", value_copy(arena, tenant->annotations));
    live_engine_see(&tenant->live, object, false);
    live_engine_step(&tenant->live, SECONDS(3));
}

static void set_key(struct tenant *tenant, struct value **keys, char *pair)
{
    const char *key = strsep(&pair, "=");

    if (!*keys)
        *keys = value_create(&tenant->arena, VALUE_OBJECT, NULL);

    struct value *earlier = (struct value *)value_get(*keys, key);

    if (earlier)
        earlier->text = pair ? pair : "";
    else
        value_add_string(&tenant->arena, *keys, key, pair ? pair : "");
}

static void read_line(struct tenant *tenant, char *line)
{
    const char *word = strsep(&line, " ");

    if (line && string_equal(word, "label"))
        set_key(tenant, &tenant->labels, line);
    if (line && string_equal(word, "annotation"))
        set_key(tenant, &tenant->annotations, line);
    for (const struct subject *subject = subjects; subject < subjects + ARRAY_LEN(subjects);
         subject++) {
        if (!string_equal(word, subject->word))
            continue;

        const char *numbered = arena_format(&tenant->arena, "pod-%d", tenant->objects++);

        create(tenant, "tenant", subject->name ? subject->name : numbered, subject->fields);
    }
}

/* It comes before its node and has priority, since a task group may tolerate the taint too. */
static void require_bystander_is_placed(struct tenant *tenant)
{
    struct explanation explanation = {0};

    tenant->labels = tenant->annotations = NULL;
    create(tenant, "other", "bystander",
           POD REQUEST ",'priority':1,'preemptionPolicy':'Never','tolerations':[{'key':'other'}]}");
    create(tenant, "other", "kept",
           NODE ",'spec':{'taints':[{'key':'other','effect':'NoSchedule'}]}");
    REQUIRE(engine_explain(tenant->live.engine, "bystander", &tenant->arena, &explanation) &&
                explanation.node,
            "another tenant's pod waits: %s", explanation.message);
}

void fuzz_one(const char *bytes, size_t length)
{
    struct tenant tenant = {.live = live_engine_create()};
    char *rest = arena_copy_bytes(&tenant.arena, bytes, length);

    create(&tenant, "tenant", "shared", NODE);
    while (rest && tenant.objects < MOST_OBJECTS)
        read_line(&tenant, strsep(&rest, "\n"));
    require_bystander_is_placed(&tenant);
    live_engine_step(&tenant.live, SECONDS(3600));
    engine_destroy(tenant.live.engine);
    arena_free(&tenant.arena);
}
