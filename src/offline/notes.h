/* notes.h - what the user should know about input that is not wrong.
 * A topic makes one line however often it comes up. Zeroed notes are empty. */
#pragma once

#include "base/text.h"

enum note_topic {
    NOTE_CONFIGURATION,
    NOTE_REPLACED,
    NOTE_PODS_NOT_MADE,
    NOTE_ADMISSION,
    NOTE_FLAWED,
    NOTE_IDLE,
    NOTE_ORPHANS,
    NOTE_UNBOUND_CLAIMS,
    NOTE_MISSING,
    NOTE_TOPIC_COUNT,
};

struct notes {
    struct {
        struct text examples;
        size_t count;
    } topics[NOTE_TOPIC_COUNT];
};

/* Counts one more case of the topic; the first few are kept by name. */
void notes_add(struct notes *notes, enum note_topic topic, const char *format, ...) PRINTF_LIKE(3);
/* Appends the topic's line, without a newline. False if there is nothing to say. */
bool notes_describe(const struct notes *notes, enum note_topic topic, struct text *out);
void notes_free(struct notes *notes);
