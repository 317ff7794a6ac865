#include "offline/replay/thousandths.h"

#include "model/quantity.h"

/* A copy, since several queues may share one list. */
static void scale_resources(struct resources *resources, struct arena *arena)
{
    *resources = resources_copy(arena, resources);
    VECTOR_EACH (amount, resources) {
        if (string_equal(amount->name, GPU_RESOURCE))
            amount->value = saturating_multiply(amount->value, WHOLE_DEVICE);
    }
}

static struct queue_settings scaled_settings(const struct queue_settings *whole,
                                             struct arena *arena)
{
    struct queue_settings settings = queue_settings_copy(arena, whole);

    scale_resources(&settings.guaranteed, arena);
    scale_resources(&settings.deserved, arena);
    scale_resources(&settings.maximum, arena);
    VECTOR_EACH (limit, &settings.limits)
        scale_resources(&limit->maximum, arena);
    return settings;
}

static int64_t per_thousandth(int64_t per_gpu)
{
    return per_gpu / WHOLE_DEVICE + (per_gpu % WHOLE_DEVICE >= WHOLE_DEVICE / 2);
}

static void scale_headroom(struct profile *profile, struct arena *arena)
{
    const struct headroom *whole = profile->headroom.items;

    arena_slice(arena, &profile->headroom, profile->headroom.count);
    VECTOR_EACH (headroom, &profile->headroom) {
        *headroom = *whole++;
        if (string_equal(headroom->device, GPU_RESOURCE)) {
            headroom->cpu = per_thousandth(headroom->cpu);
            headroom->memory = per_thousandth(headroom->memory);
        }
    }
}

void policy_count_gpu_thousandths(struct policy *policy)
{
    struct arena *arena = &policy->arena;

    VECTOR_EACH (queue, &policy->queues.queues) {
        queue->settings = scaled_settings(&queue->settings, arena);
        if (queue->child_template) {
            struct queue_settings *template = arena_new(arena, struct queue_settings);

            *template = scaled_settings(queue->child_template, arena);
            queue->child_template = template;
        }
    }
    VECTOR_EACH (profile, &policy->profiles)
        scale_headroom(profile, arena);
}

bool policy_headroom_gets_rounded(const struct policy *policy)
{
    VECTOR_EACH (profile, &policy->profiles) {
        VECTOR_EACH (headroom, &profile->headroom) {
            if (string_equal(headroom->device, GPU_RESOURCE) && headroom->cpu % WHOLE_DEVICE)
                return true;
        }
    }
    return false;
}

/* The length of the words at `at` if an amount follows them, else 0. */
static size_t lead_in_length(const char *at)
{
    static const char *const lead_ins[] = {
        "It asks for ", "largest node has ", ": used ", ", held ", ", max ", ", asked "};

    for (size_t i = 0; i < ARRAY_LEN(lead_ins); i++) {
        if (string_starts_with(at, lead_ins[i]))
            return strlen(lead_ins[i]);
    }
    return 0;
}

static void append_amount(struct text *out, const char *at, size_t length)
{
    char *figure = xstrndup(at, length);
    quantity value;

    if (quantity_parse(figure, &value))
        text_format(out, "%.15g", (double)quantity_to_amount(value, NULL) / WHOLE_DEVICE);
    else
        text_append(out, figure);
    free(figure);
}

void append_in_whole_gpus(struct text *out, const char *message)
{
    for (const char *at = message; *at;) {
        const char *stop = strstr(at, ". ");
        const char *end = stop ? stop + 2 : at + strlen(at);
        bool of_gpus = memmem(at, (size_t)(end - at), GPU_RESOURCE, strlen(GPU_RESOURCE)) != NULL;

        while (at < end) {
            size_t lead_in = of_gpus ? lead_in_length(at) : 0;
            size_t figure = lead_in ? strcspn(at + lead_in, " ,.") : 0;

            if (figure) {
                text_append_bytes(out, at, lead_in);
                append_amount(out, at + lead_in, figure);
                at += lead_in + figure;
            } else {
                text_append_char(out, *at++);
            }
        }
    }
}
