#include "dialect/berth/instances.h"

#include "codec/json.h"
#include "codec/json_writer.h"

/* NULL unless it is JSON. */
static const struct value *parse(struct arena *scratch, const char *text)
{
    struct error error;

    return text ? json_parse(scratch, text, strlen(text), &error) : NULL;
}

/* 0 unless it is a number in range. */
static int64_t count_of(const struct value *value, int64_t highest)
{
    struct error error;
    int64_t count = 0;

    return value_as_integer(value, 0, highest, &count, &error) ? count : 0;
}

void assignment_read(struct pod *pod, const struct value *object)
{
    struct arena *arena = &pod->object.arena;
    struct arena scratch = {0};
    const struct value *note = value_get(value_at(object, "metadata.annotations"), ASSIGNMENT_KEY);
    const struct value *fields = parse(&scratch, note ? note->text : NULL);
    const char *version = value_text_at(object, "metadata.resourceVersion");
    struct assignment *assignment = arena_new(arena, struct assignment);

    *assignment = (struct assignment){
        .version = arena_copy(arena, version ? version : ""),
        .term = arena_atom(arena, value_text_at(fields, "term")),
        .hops = (int32_t)count_of(value_get(fields, "hops"), INT32_MAX),
        .proof = count_of(value_get(fields, "proof"), INT64_MAX),
    };
    pod->assignment = assignment;
    arena_free(&scratch);
}

static void write_note(struct text *out, const struct assignment *assignment)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "term", assignment->term);
    if (assignment->hops)
        json_integer(&json, "hops", assignment->hops);
    if (assignment->proof)
        json_integer(&json, "proof", assignment->proof);
    json_end_object(&json);
}

void assignment_write(struct text *out, const struct assignment *assignment)
{
    struct json_writer json = {.out = out};
    struct text note = {0};

    if (assignment->term)
        write_note(&note, assignment);
    json_begin_object(&json, NULL);
    json_begin_object(&json, "metadata");
    json_string(&json, "resourceVersion", assignment->version);
    json_begin_object(&json, "annotations");
    json_string(&json, ASSIGNMENT_KEY, note.bytes);
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
    text_free(&note);
}

struct bulletin bulletin_read(struct arena *arena, const char *text)
{
    struct arena scratch = {0};
    const struct value *fields = parse(&scratch, text);
    const struct value *greeted = value_get(fields, "greeted");
    const struct value *batons = value_get(fields, "batons");
    struct bulletin bulletin = {
        .serial = count_of(value_get(fields, "serial"), INT64_MAX),
        .serving = string_equal(value_text_at(fields, "serving"), "true"),
        .greeted.items = arena_alloc(arena, greeted ? greeted->count : 0, sizeof(atom)),
        .batons.items =
            arena_alloc(arena, batons ? batons->count : 0, sizeof(struct baton_request)),
    };

    VALUE_EACH (term, greeted) {
        if (term->text)
            bulletin.greeted.items[bulletin.greeted.count++] = arena_atom(arena, term->text);
    }
    VALUE_EACH (ticket, batons) {
        if (ticket->key)
            bulletin.batons.items[bulletin.batons.count++] =
                (struct baton_request){arena_atom(arena, ticket->key), count_of(ticket, INT64_MAX)};
    }
    arena_free(&scratch);
    return bulletin;
}

void bulletin_write(struct text *out, const struct bulletin *bulletin)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_integer(&json, "serial", bulletin->serial);
    json_bool(&json, "serving", bulletin->serving);
    json_begin_array(&json, "greeted");
    VECTOR_EACH (term, &bulletin->greeted)
        json_string(&json, NULL, *term);
    json_end_array(&json);
    json_begin_object(&json, "batons");
    VECTOR_EACH (request, &bulletin->batons)
        json_integer(&json, request->queue, request->ticket);
    json_end_object(&json);
    json_end_object(&json);
}
