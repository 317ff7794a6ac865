#include "serve/answer.h"

enum {
    SLICE_BYTES = 64 << 10,
    SLICE_MILLIS = 2,
};

void *answer_add(struct answer *answer, answer_step step, size_t state_size)
{
    void *state = xcalloc(1, MAX(state_size, (size_t)1));

    vector_push(&answer->added, (struct answer_part){step, state});
    return state;
}

static void stack_added_parts(struct answer *answer)
{
    while (answer->added.count)
        vector_push(&answer->stack, vector_pop(&answer->added));
}

static void take_step(struct answer *answer)
{
    struct answer_part top = answer->stack.items[answer->stack.count - 1];

    if (top.step(answer, top.state))
        free(vector_pop(&answer->stack).state);
    stack_added_parts(answer);
    arena_reset(&answer->scratch);
}

static enum slice_result make_slice(void *state, struct http_reply *reply)
{
    struct answer *answer = state;
    millis deadline = loop_now(answer->site->loop) + SLICE_MILLIS;

    stack_added_parts(answer);
    while (answer->stack.count) {
        if (reply->body.length >= SLICE_BYTES)
            return SLICE_MORE;
        take_step(answer);
        if (loop_now(answer->site->loop) >= deadline)
            return SLICE_MORE;
    }
    text_append_char(&reply->body, '\n');
    return SLICE_LAST;
}

static void release(void *state)
{
    struct answer *answer = state;

    stack_added_parts(answer);
    VECTOR_EACH (part, &answer->stack)
        free(part->state);
    vector_free(&answer->stack);
    vector_free(&answer->added);
    arena_free(&answer->scratch);
}

struct answer *answer_begin(const struct website *site, struct http_reply *reply)
{
    struct answer *answer = arena_new(&reply->arena, struct answer);

    *answer = (struct answer){.site = site, .reply = reply, .json = {.out = &reply->body}};
    reply->content_type = "application/json";
    reply_on_end(reply, release, answer);
    reply_in_slices(reply, make_slice, answer);
    return answer;
}

/* Brackets */

struct bracket {
    char mark;
    const char *key;
};

static bool write_bracket(struct answer *answer, void *state)
{
    const struct bracket *bracket = state;

    if (bracket->mark == '{')
        json_begin_object(&answer->json, bracket->key);
    else if (bracket->mark == '[')
        json_begin_array(&answer->json, bracket->key);
    else if (bracket->mark == '}')
        json_end_object(&answer->json);
    else
        json_end_array(&answer->json);
    return true;
}

void answer_begin_object(struct answer *answer, const char *key)
{
    *ANSWER_ADD(answer, write_bracket, struct bracket) = (struct bracket){'{', key};
}

void answer_end_object(struct answer *answer)
{
    ANSWER_ADD(answer, write_bracket, struct bracket)->mark = '}';
}

void answer_begin_array(struct answer *answer, const char *key)
{
    *ANSWER_ADD(answer, write_bracket, struct bracket) = (struct bracket){'[', key};
}

void answer_end_array(struct answer *answer)
{
    ANSWER_ADD(answer, write_bracket, struct bracket)->mark = ']';
}
