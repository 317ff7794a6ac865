#include "offline/notes.h"

enum {
    MOST_EXAMPLES = 3
};

void notes_add(struct notes *notes, enum note_topic topic, const char *format, ...)
{
    struct text *examples = &notes->topics[topic].examples;
    va_list arguments;

    if (++notes->topics[topic].count > MOST_EXAMPLES)
        return;
    if (examples->length)
        text_append(examples, ", ");
    va_start(arguments, format);
    text_vformat(examples, format, arguments);
    va_end(arguments);
}

bool notes_describe(const struct notes *notes, enum note_topic topic, struct text *out)
{
    static const char *const openings[NOTE_TOPIC_COUNT] = {
        [NOTE_CONFIGURATION] = "scheduler configuration is skipped; to use it, give --config:",
        [NOTE_REPLACED] = "given more than once, and the last one counts:",
        [NOTE_PODS_NOT_MADE] = "berth does not make the pods of",
        [NOTE_ADMISSION] = "not applied to new pods:",
        [NOTE_FLAWED] = "used in spite of a flaw:",
        [NOTE_IDLE] = "making no pods for now:",
        [NOTE_ORPHANS] = "bound to a node that is not in the input:",
        [NOTE_UNBOUND_CLAIMS] = "bound at once in a cluster, but to no volume in the input:",
        [NOTE_MISSING] = "the input has",
    };
    size_t count = notes->topics[topic].count;

    if (!count)
        return false;
    text_format(out, "%s %s", openings[topic], text_string(&notes->topics[topic].examples));
    if (count > MOST_EXAMPLES)
        text_format(out, " and %zu more", count - MOST_EXAMPLES);
    return true;
}

void notes_free(struct notes *notes)
{
    for (size_t i = 0; i < NOTE_TOPIC_COUNT; i++)
        text_free(&notes->topics[i].examples);
}
