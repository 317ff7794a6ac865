/* The input as the body of a watch. It must give the same events however it is cut into pieces,
 * each object must read back from its JSON, and the engine must stay sound on all of them. */
#include "codec/json.h"
#include "codec/json_writer.h"
#include "dialect/berth/explanation.h"
#include "kube/watch.h"
#include "support/live_engine.h"
#include "support/tree_mutator.h"

struct follower {
    struct text transcript;
    struct live_engine *live; /* NULL if it only listens */
};

static void check_json(const char *written)
{
    struct arena arena = {0};
    struct text again = {0};
    struct explanation explanation;
    struct error error;
    const struct value *value = json_parse(&arena, written, strlen(written), &error);

    REQUIRE(value, "%s: %s", error.message, written);
    json_value(&(struct json_writer){.out = &again}, NULL, value);
    require_same("JSON read back as", again.bytes, written);
    /* The other JSON that comes over the network is the answer to `explain --server`. */
    if (explanation_read(value, &arena, &explanation, &error))
        explanation_write(&(struct json_writer){.out = &again}, &explanation);
    text_free(&again);
    arena_free(&arena);
}

static void on_object(void *context, const struct value *object, bool deleted)
{
    struct follower *follower = context;

    text_append(&follower->transcript, deleted ? "\n-" : "\n+");

    size_t start = follower->transcript.length;

    json_value(&(struct json_writer){.out = &follower->transcript}, NULL, object);
    if (!follower->live)
        return;
    check_json(follower->transcript.bytes + start);
    live_engine_see(follower->live, object, deleted);
    live_engine_step(follower->live, SECONDS(2));
}

static void follow(struct follower *follower, const char *bytes, size_t length, size_t piece)
{
    struct watch_reader reader = {.on_object = on_object, .context = follower};
    enum watch_state state = WATCH_OPEN;
    struct text unread = {0};
    struct error error;

    for (size_t at = 0; at < length && state == WATCH_OPEN; at += piece) {
        text_append_bytes(&unread, bytes + at, MIN(piece, length - at));
        state = watch_read(&reader, &unread, &error);
    }
    text_format(&follower->transcript, "\nstate %d at version %s after %zu events: %s", state,
                text_string(&reader.version), reader.events,
                state == WATCH_OPEN ? "" : error.message);
    text_free(&unread);
    watch_reader_free(&reader);
}

void fuzz_one(const char *bytes, size_t length)
{
    struct live_engine live = live_engine_create();
    struct follower whole = {.live = &live};
    struct follower in_pieces = {0};

    follow(&whole, bytes, length, length);
    follow(&in_pieces, bytes, length, 1 + length % 97);
    require_same("in pieces, the watch gave", in_pieces.transcript.bytes, whole.transcript.bytes);
    live_engine_step(&live, SECONDS(3600));
    engine_destroy(live.engine);
    text_free(&whole.transcript);
    text_free(&in_pieces.transcript);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    return tree_mutate(bytes, length, room, seed, TREE_JSON_LINES);
}
