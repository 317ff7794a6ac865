/* A pod's queue, who submitted it, and how it ranks as a victim. */
#include <strings.h>

#include "codec/json.h"
#include "dialect/pod_readers.h"
#include "dialect/yunikorn/metadata.h"
#include "dialect/yunikorn/task_groups.h"

#define QUEUE_KEY YUNIKORN_DOMAIN "/queue"
#define USER_KEY YUNIKORN_DOMAIN "/user.info"
#define CONSENT_KEY YUNIKORN_DOMAIN "/allow-preemption"

static const char *named_queue(const struct pod_reading *reading)
{
    const char *name = pod_label(reading, QUEUE_KEY);

    if (!name)
        name = pod_annotation_or_label(reading, QUEUE_KEY);
    /* On a pod written for one of these, so plain a label means something else. */
    if (!name && !string_listed(reading->pod->scheduler_name ? reading->pod->scheduler_name : "",
                                NAMES("volcano", "godel-scheduler")))
        name = pod_label(reading, "queue");
    return name;
}

static atom submitter_key(struct arena *arena, const struct submitter *submitter)
{
    struct text spelling = {0};

    /* The lengths keep one name from passing for two. */
    text_format(&spelling, "%zu:%s", strlen(submitter->user), submitter->user);
    VECTOR_EACH (group, &submitter->groups)
        text_format(&spelling, " %zu:%s", strlen(*group), *group);

    atom key = arena_atom(arena, text_string(&spelling));

    text_free(&spelling);
    return key;
}

static const struct submitter *decode_submitter(struct decoder *decoder, struct arena *arena,
                                                const struct value *info)
{
    struct submitter *submitter = arena_new(arena, struct submitter);

    if (value_check_keys(info, NAMES("user", "groups"), decoder->error))
        submitter->groups = read_atoms(decoder, arena, value_get(info, "groups"));
    else
        decoder->failed = true;
    submitter->user = arena_atom(arena, read_string(decoder, value_get(info, "user"), "nobody"));
    if (decoder->failed)
        return NULL;
    if (!submitter->groups.count)
        atoms_add(&submitter->groups, arena, submitter->user);
    submitter->key = submitter_key(arena, submitter);
    return submitter;
}

static void read_submitter(const struct pod_reading *reading, const char *text)
{
    struct arena scratch = {0};
    struct error cause;
    const struct value *info = json_parse(&scratch, text, strlen(text), &cause);
    struct decoder decoder;

    decoder_init(&decoder, info, false, &cause);
    if (info)
        reading->pod->submitter = decode_submitter(&decoder, &reading->pod->object.arena, info);
    if (!reading->pod->submitter)
        pod_refuse(reading, USER_KEY ": %s", decoder_fault_without_line(&decoder));
    arena_free(&scratch);
}

enum consent yunikorn_consent(const struct value *annotations)
{
    const struct value *allowed = value_get(annotations, CONSENT_KEY);

    if (!allowed || !allowed->text)
        return CONSENT_UNSAID;
    if (strcasecmp(allowed->text, "true") == 0)
        return CONSENT_GIVEN;
    return strcasecmp(allowed->text, "false") == 0 ? CONSENT_RELUCTANT : CONSENT_UNSAID;
}

static void read_consent(const struct pod_reading *reading, const char *text)
{
    enum consent consent = yunikorn_consent(reading->annotations);

    if (consent == CONSENT_UNSAID)
        pod_refuse(reading, CONSENT_KEY ": must be true or false, not \"%.80s\"", text);
    /* Of two dialects' answers, the more guarded one holds. */
    reading->pod->consent = MAX(reading->pod->consent, consent);
}

void yunikorn_read_pod(const struct pod_reading *reading)
{
    struct pod *pod = reading->pod;
    const char *user = pod_annotation(reading, USER_KEY);
    const char *consent = pod_annotation(reading, CONSENT_KEY);

    if (!pod->queue)
        pod->queue = arena_atom(&pod->object.arena, named_queue(reading));
    if (user && *user)
        read_submitter(reading, user);
    if (consent && *consent)
        read_consent(reading, consent);
    if (string_equal(pod_label(reading, "spark-role"), "driver") ||
        pod_annotation(reading, TASK_GROUPS_KEY))
        pod->is_driver = true;
}
