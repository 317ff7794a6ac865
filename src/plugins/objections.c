#include "plugins/objections.h"

#include "base/arena.h"
#include "base/hash.h"

void objections_add(struct objections *objections, const char *words, const char *detail,
                    size_t nodes)
{
    if (!objections || !nodes)
        return;
    VECTOR_EACH (objection, &objections->list) {
        if (objection->words == words && objection->detail == detail) {
            objection->nodes += nodes;
            return;
        }
    }
    vector_push(&objections->list, (struct objection){words, detail, nodes});
}

bool object_to(struct objections *objections, const char *words)
{
    objections_add(objections, words, NULL, 1);
    return false;
}

void object_to_all(struct objections *objections, const char *words, struct bitmap *nodes,
                   const struct bitmap *barred)
{
    size_t before = objections ? bitmap_count(nodes) : 0;

    bitmap_and_not(nodes, barred);
    if (objections)
        objections_add(objections, words, NULL, before - bitmap_count(nodes));
}

void objections_format(const struct objections *objections, struct text *out)
{
    struct arena arena = {0};
    SLICE(const char *) entries;

    arena_slice(&arena, &entries, objections->list.count);
    for (size_t i = 0; i < entries.count; i++) {
        const struct objection *objection = &objections->list.items[i];

        entries.items[i] = arena_format(&arena, "%zu %s%s", objection->nodes, objection->words,
                                        objection->detail ? objection->detail : "");
    }
    vector_sort(&entries, compare_strings);
    for (size_t i = 0; i < entries.count; i++) {
        text_append(out, i ? ", " : "");
        text_append(out, entries.items[i]);
    }
    arena_free(&arena);
}

uint64_t objections_cause(const struct objections *objections)
{
    uint64_t cause = 0;

    VECTOR_EACH (objection, &objections->list)
        cause += hash_string(objection->detail, hash_string(objection->words, 0));
    return cause;
}
