/* The deviceshare plugin, of whose kinds of device berth knows vGPUs. */
#include "dialect/volcano/plugins.h"

#define PREFIX "deviceshare."
#define VGPU_KEY PREFIX "VGPUEnable"
#define LOCK_KEY PREFIX "NodeLockEnable"

#define OLD_SHARING "berth shares GPUs only through the vGPU device plugin"
#define OWN_SCORE "berth chooses among GPUs by its own score"
#define OWN_NAMES "berth reads no device configuration: it knows the default names, and no MIG"

static const struct refusal {
    const char *key;
    const char *note;
    bool is_switch; /* which is harmless while it is off */
} refusals[] = {
    {PREFIX "GPUSharingEnable", OLD_SHARING, true},
    {PREFIX "GPUNumberEnable", OLD_SHARING, true},
    {PREFIX "AscendMindClusterVNPUEnable", "berth doesn't divide NPUs", true},
    {PREFIX "AscendHAMiVNPUEnable", "berth doesn't divide NPUs", true},
    {PREFIX "SchedulePolicy", OWN_SCORE, false},
    {PREFIX "ScheduleWeight", OWN_SCORE, false},
    {PREFIX "KnownGeometriesCMName", OWN_NAMES, false},
    {PREFIX "KnownGeometriesCMNamespace", OWN_NAMES, false},
    {PREFIX "GPUExclusiveRules", "berth doesn't keep GPUs for pods by their labels", false},
};

static const struct refusal *find_refusal(const char *key)
{
    for (size_t i = 0; i < ARRAY_LEN(refusals); i++) {
        if (string_equal(refusals[i].key, key))
            return &refusals[i];
    }
    return NULL;
}

static bool read_argument(const struct tier_entry *entry, const struct value *argument)
{
    const struct value *value = value_get(entry->arguments, argument->key);
    const struct refusal *refusal = find_refusal(argument->key);
    bool is_vgpu = string_equal(argument->key, VGPU_KEY);
    bool on = true;

    if (string_equal(argument->key, LOCK_KEY))
        return volcano_read_switch(entry, value, &entry->config->policy->locks_nodes);
    if ((is_vgpu || (refusal && refusal->is_switch)) && !value_as_bool(value, &on, entry->error))
        return false;
    if (!is_vgpu && !refusal)
        volcano_report_unknown(entry->config, argument);
    else if (is_vgpu && !on)
        config_changed(entry->config, argument, "a pod that asks for a vGPU always gets a device");
    else if (refusal && on)
        config_unsupported(entry->config, argument, "%s", refusal->note);
    else
        config_kept(entry->config, argument);
    return true;
}

bool volcano_read_deviceshare(const struct tier_entry *entry)
{
    VALUE_EACH (argument, entry->arguments) {
        if (!read_argument(entry, argument))
            return false;
    }
    return true;
}
