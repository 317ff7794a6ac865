#include "offline/replay/thousandths.h"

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

    policy->fractional_resource = arena_atom(arena, GPU_RESOURCE);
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
