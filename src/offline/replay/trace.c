#include "offline/replay/trace.h"

#include "base/map.h"

struct node_kind {
    struct node_kind_key {
        atom model;
        int64_t gpu;
    } key;
    int64_t seen;
};

void trace_free(struct trace *trace)
{
    vector_free(&trace->nodes);
    vector_free(&trace->pods);
    vector_free(&trace->gangs);
    vector_free(&trace->notes);
    arena_free(&trace->arena);
}

static struct node_kind *kind_of(struct map *kinds, struct arena *arena,
                                 const struct trace_node *node)
{
    struct node_kind_key key = {node->model, node->capacity.gpu};
    struct node_kind *kind = map_get_bytes(kinds, &key, sizeof(key));

    if (!kind) {
        kind = arena_new(arena, struct node_kind);
        kind->key = key;
        map_put_bytes(kinds, &kind->key, sizeof(key), kind);
    }
    return kind;
}

static int64_t share_rounded_up(int64_t count, int64_t percent)
{
    return (count * percent + 99) / 100;
}

void trace_keep_nodes(struct trace *trace, int64_t percent)
{
    struct arena scratch = {0};
    struct map kinds = {0};
    size_t kept = 0;

    VECTOR_EACH (node, &trace->nodes) {
        int64_t before = kind_of(&kinds, &scratch, node)->seen++;

        if (share_rounded_up(before + 1, percent) > share_rounded_up(before, percent))
            trace->nodes.items[kept++] = *node;
    }
    trace->nodes.count = kept;
    map_free(&kinds);
    arena_free(&scratch);
}

void trace_compress_arrivals(struct trace *trace, int64_t factor)
{
    VECTOR_EACH (pod, &trace->pods)
        pod->arrival /= factor;
}

struct load trace_capacity(const struct trace *trace)
{
    struct load sum = {0};

    VECTOR_EACH (node, &trace->nodes)
        load_add(&sum, &node->capacity, 1);
    return sum;
}

const char *trace_pod_namespace(const struct trace_pod *pod)
{
    return pod->queue ? pod->queue : "default";
}
