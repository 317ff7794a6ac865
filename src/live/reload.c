#include "live/reload.h"

#include <signal.h>

#include "base/log.h"
#include "live/config_file.h"
#include "live/config_map.h"

#define POLL_INTERVAL SECONDS(1)
/* A file must stand still for this long, lest one that is half written be taken for whole. */
#define SETTLING_TIME 300

struct reloader {
    struct reload_options options;
    VECTOR(struct config_file) files;
    VECTOR(struct config_map *) maps;
    const struct config_map *faulty_map; /* at the last failure; NULL if no ConfigMap was */

    loop_callback on_read; /* NULL once it has been called */
    void *context;
    struct live *live;
    const char *own_namespace;
    struct timer *poll;
    bool stale; /* something has changed since the last attempt */
    struct reload_counts counts;
};

static struct config *merge_files(const struct reloader *reloader, struct error *error)
{
    struct config *config = config_create(engine_has_plugin);

    VECTOR_EACH (file, &reloader->files) {
        if (!config_file_merge(file, config, error)) {
            config_free(config);
            return NULL;
        }
    }
    return config;
}

static bool merge_maps(struct reloader *reloader, struct config *config, struct error *error)
{
    VECTOR_EACH (map, &reloader->maps) {
        if (!config_map_merge(*map, config, error)) {
            reloader->faulty_map = *map;
            return false;
        }
    }
    return true;
}

static void log_unsupported(const struct config *config)
{
    struct text line = {0};

    VECTOR_EACH (setting, &config->report) {
        if (setting->fate != SETTING_UNSUPPORTED)
            continue;
        text_truncate(&line, 0);
        setting_describe(setting, &line);
        log_warning("%s", text_string(&line));
    }
    text_free(&line);
}

struct policy *reloader_load(struct reloader *reloader, struct error *error)
{
    const struct reload_options *options = &reloader->options;
    struct config *config = merge_files(reloader, error);
    struct policy *policy = NULL;

    reloader->stale = false;
    reloader->faulty_map = NULL;
    if (config && merge_maps(reloader, config, error)) {
        log_unsupported(config);
        policy = config_take_policy(config);
        if (options->scheduler_names.count)
            policy_set_scheduler_names(policy, options->scheduler_names.items,
                                       options->scheduler_names.count);
    }
    config_free(config);
    return policy;
}

static void report_rejection(const struct reloader *reloader, struct error *error)
{
    static const struct notice_type rejected = {"Warning", "ConfigRejected", "Reloading"};

    error_wrap(error, "keeping the last good configuration");
    log_error("%s", error->message);
    if (reloader->faulty_map)
        live_record(reloader->live, &rejected, "ConfigMap",
                    config_map_reference(reloader->faulty_map), error->message);
    else
        live_record(reloader->live, &rejected, "Pod",
                    (struct pod_reference){reloader->own_namespace, live_host(reloader->live), ""},
                    error->message);
}

static void reload(struct reloader *reloader)
{
    struct error error;
    struct policy *policy = reloader_load(reloader, &error);

    if (policy && live_set_policy(reloader->live, policy, &error)) {
        reloader->counts.applied++;
        reloader->counts.last_rejected = false;
        log_info("reloaded the configuration");
    } else {
        reloader->counts.rejected++;
        reloader->counts.last_rejected = true;
        report_rejection(reloader, &error);
    }
}

static bool refresh_files(struct reloader *reloader)
{
    bool changed = false;

    VECTOR_EACH (file, &reloader->files)
        changed |= config_file_refresh(file);
    return changed;
}

static bool all_maps_exist(const struct reloader *reloader)
{
    VECTOR_EACH (map, &reloader->maps) {
        if (!config_map_exists(*map))
            return false;
    }
    return true;
}

static void on_poll(void *context)
{
    struct reloader *reloader = context;

    if (refresh_files(reloader)) {
        reloader->stale = true;
        timer_start(reloader->poll, SETTLING_TIME);
        return;
    }
    if (reloader->files.count)
        timer_start(reloader->poll, POLL_INTERVAL);
    if (reloader->live && reloader->stale) {
        reload(reloader);
    } else if (reloader->on_read && all_maps_exist(reloader)) {
        loop_callback on_read = reloader->on_read;

        reloader->on_read = NULL;
        on_read(reloader->context);
    }
}

static void on_change(void *context)
{
    struct reloader *reloader = context;

    /* If a file is settling, the timer is about to fire, and must not be hurried. */
    if (!reloader->stale || !reloader->live)
        timer_start(reloader->poll, 0);
    reloader->stale = true;
}

struct reloader *reloader_create(const struct reload_options *options, struct error *error)
{
    struct reloader *reloader = xcalloc(1, sizeof(*reloader));
    struct config *trial = NULL;

    reloader->options = *options;
    VECTOR_EACH (id, &options->config_maps) {
        struct config_map *map = config_map_create(*id, error);

        if (!map) {
            error_wrap(error, "--config-map");
            goto done;
        }
        vector_push(&reloader->maps, map);
    }
    VECTOR_EACH (path, &options->files) {
        struct config_file file = {.path = *path};

        config_file_open(&file);
        vector_push(&reloader->files, file);
    }
    trial = merge_files(reloader, error);
done:
    if (!trial) {
        reloader_destroy(reloader);
        return NULL;
    }
    config_free(trial);
    return reloader;
}

void reloader_start(struct reloader *reloader, struct kube_client *client, loop_callback on_read,
                    void *context)
{
    struct loop *loop = kube_client_loop(client);

    reloader->on_read = on_read;
    reloader->context = context;
    reloader->poll = timer_new(loop, on_poll, reloader);
    timer_start(reloader->poll, 0);
    loop_on_signal(loop, SIGHUP, on_change, reloader);
    VECTOR_EACH (map, &reloader->maps)
        config_map_follow(*map, client, on_change, reloader);
}

void reloader_drive(struct reloader *reloader, struct live *live, const char *own_namespace)
{
    reloader->live = live;
    reloader->own_namespace = own_namespace;
}

void reloader_destroy(struct reloader *reloader)
{
    if (!reloader)
        return;
    VECTOR_EACH (file, &reloader->files)
        config_file_close(file);
    VECTOR_EACH (map, &reloader->maps)
        config_map_destroy(*map);
    vector_free(&reloader->files);
    vector_free(&reloader->maps);
    timer_free(reloader->poll);
    free(reloader);
}

const struct reload_counts *reloader_counts(const struct reloader *reloader)
{
    return &reloader->counts;
}
