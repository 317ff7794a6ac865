#include "live/peers.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/log.h"
#include "dialect/berth/instances.h"
#include "dialect/kubernetes/selector_text.h"
#include "net/backoff.h"

#define TWELVE_DIGITS ((INT64_C(1) << 48) - 1)
/* Time for a standby to take a released Lease, before other instances take its units. */
#define SUCCESSION_TIME SECONDS(1)

/* What one Lease last said while it had a holder. */
struct peer {
    struct arena arena;
    const char *name;
    const char *version;
    const char *term;
    const char *selector;
    const char *bulletin; /* may be NULL */
    millis expires;       /* by this process's clock */
    bool alone;           /* it has no selector, so it knows nothing of the others */
    bool heard;
    bool dead;
};

struct peers {
    struct peers_options options;
    struct arena arena;
    struct territory territory;
    const char *name;
    char *term;
    struct reflector *watch;
    bool listing;
    bool has_listed;
    VECTOR(struct peer) known;
    millis beat; /* the latest of its own that has come back */
    bool serving;
    size_t greeted;
};

static millis now_of(const struct peers *peers)
{
    return loop_now(kube_client_loop(peers->options.client));
}

const char *peers_lease_name(struct arena *arena, const char *group,
                             const struct territory *territory)
{
    return arena_format(arena, "%s-%012" PRIx64, group,
                        hash_string(territory->text, 0) & TWELVE_DIGITS);
}

/* Lineups */

static struct shard describe(const struct peer *peer, struct arena *arena)
{
    struct shard instance = {
        .name = arena_atom(arena, peer->name),
        .term = arena_atom(arena, peer->term),
        .bulletin = bulletin_read(arena, peer->bulletin),
        .heard = peer->heard,
    };
    struct error error;

    /* What can't be read may be any node. */
    if (!territory_parse(peer->selector, arena, &instance.territory, &error))
        instance.territory =
            (struct territory){arena_atom(arena, peer->selector), {.present = true}};
    instance.bulletin.serving |= peer->alone;
    return instance;
}

static void send_lineup(struct peers *peers)
{
    struct outlet *outlet = peers->options.outlet;
    struct lineup *lineup = xcalloc(1, sizeof(*lineup));

    lineup->own_term = arena_atom(&lineup->arena, peers->term);
    VECTOR_EACH (peer, &peers->known) {
        if (!peer->dead && peers->beat >= peer->expires && !string_equal(peer->name, peers->name)) {
            log_info("the instance %s (%s) is gone", peer->name, peer->selector);
            peer->dead = true;
        }
        if (!peer->dead)
            *arena_append(&lineup->arena, &lineup->instances) = describe(peer, &lineup->arena);
    }
    outlet->apply(outlet->context, &(struct event){.type = EVENT_LINEUP, .lineup = lineup});
}

/* The watch */

static const char *annotation(const struct lease_record *record, const char *key)
{
    const struct value *value = value_get(record->annotations, key);

    return value ? value->text : NULL;
}

static struct peer *find_peer(const struct peers *peers, const char *name)
{
    VECTOR_EACH (peer, &peers->known) {
        if (string_equal(peer->name, name))
            return peer;
    }
    return NULL;
}

static struct peer read_peer(const struct peers *peers, const struct lease_record *record)
{
    const char *selector = annotation(record, NODE_SELECTOR_KEY);
    const char *term = annotation(record, TERM_KEY);
    struct peer peer = {
        .expires = now_of(peers) + record->duration,
        .alone = !selector || !term,
        .heard = peers->has_listed,
    };

    peer.name = arena_copy(&peer.arena, record->name);
    peer.version = arena_copy(&peer.arena, record->version);
    peer.term = arena_copy(&peer.arena, peer.alone ? record->holder : term);
    peer.selector = arena_copy(&peer.arena, peer.alone ? "" : selector);
    peer.bulletin = arena_copy(&peer.arena, annotation(record, BULLETIN_KEY));
    return peer;
}

static void note_held(struct peers *peers, struct peer *known, const struct lease_record *record)
{
    struct peer peer = read_peer(peers, record);
    const char *beat = annotation(record, BEAT_KEY);

    if (beat && string_equal(peer.term, peers->term))
        parse_whole_number(beat, &peers->beat);
    if (!known) {
        vector_push(&peers->known, peer);
        return;
    }
    peer.dead = known->dead && !peer.alone && string_equal(known->term, peer.term);
    arena_free(&known->arena);
    *known = peer;
}

/* An instance with no selector holds the Lease that has the group's own name. */
static bool is_of_group(const struct lease_record *record, const char *group)
{
    return record->name && (string_equal(record->name, group) ||
                            string_equal(annotation(record, GROUP_KEY), group));
}

static void on_object(void *context, const struct value *object, bool deleted)
{
    struct peers *peers = context;
    struct lease_record record = lease_record_of(object);
    struct peer *known = find_peer(peers, record.name);

    /* The holder of a deleted Lease doesn't know yet, so its term runs on. */
    if (deleted || !is_of_group(&record, peers->options.group))
        return;
    if (known && string_equal(known->version, record.version))
        return;
    if (record.holder) {
        note_held(peers, known, &record);
    } else if (known) {
        known->expires = MIN(known->expires, now_of(peers) + SUCCESSION_TIME);
        known->heard = false;
    }
    if (!peers->listing)
        send_lineup(peers);
}

static void on_list_begin(void *context)
{
    struct peers *peers = context;

    peers->listing = true;
}

static void on_list_end(void *context)
{
    struct peers *peers = context;

    peers->listing = false;
    peers->has_listed = true;
    send_lineup(peers);
}

/* Publishing */

void peers_begin_term(struct peers *peers)
{
    struct text term = {0};

    text_format(&term, "%s/%012" PRIx64, peers->name, (uint64_t)jitter_between(0, TWELVE_DIGITS));
    free(peers->term);
    peers->term = text_take(&term);
    peers->serving = false;
    lease_annotate(peers->options.lease, TERM_KEY, peers->term);
    lease_annotate(peers->options.lease, BULLETIN_KEY, NULL);
    lease_renew_soon(peers->options.lease);
}

void peers_beat(struct peers *peers)
{
    struct text beat = {0};

    text_format(&beat, "%" PRId64, now_of(peers));
    lease_annotate(peers->options.lease, BEAT_KEY, beat.bytes);
    text_free(&beat);
}

void peers_publish(struct peers *peers, const struct bulletin *bulletin)
{
    struct text text = {0};

    if (bulletin->serving && (!peers->serving || peers->greeted != bulletin->greeted.count))
        log_info("serving the nodes that match %s (other instances: %zu)", peers->territory.text,
                 bulletin->greeted.count);
    else if (!bulletin->serving && bulletin->greeted.count > peers->greeted)
        log_info("waiting for the other instances to answer, or for their Leases to run out");
    peers->serving = bulletin->serving;
    peers->greeted = bulletin->greeted.count;
    bulletin_write(&text, bulletin);
    lease_annotate(peers->options.lease, BULLETIN_KEY, text.bytes);
    lease_renew_soon(peers->options.lease);
    text_free(&text);
}

/* Life */

struct peers *peers_start(const struct peers_options *options)
{
    struct peers *peers = xcalloc(1, sizeof(*peers));
    struct reflector_options watch = {
        .namespace = options->namespace,
        .on_list_begin = on_list_begin,
        .on_object = on_object,
        .on_list_end = on_list_end,
        .context = peers,
    };

    peers->options = *options;
    peers->options.group = arena_copy(&peers->arena, options->group);
    peers->territory = territory_copy(&peers->arena, options->territory);
    peers->name = peers_lease_name(&peers->arena, options->group, options->territory);
    lease_annotate(options->lease, GROUP_KEY, options->group);
    lease_annotate(options->lease, NODE_SELECTOR_KEY, options->territory->text);
    peers_begin_term(peers);
    peers->watch = lease_watch_all(options->client, watch);
    return peers;
}

void peers_destroy(struct peers *peers)
{
    if (!peers)
        return;
    reflector_destroy(peers->watch);
    VECTOR_EACH (peer, &peers->known)
        arena_free(&peer->arena);
    vector_free(&peers->known);
    arena_free(&peers->arena);
    free(peers->term);
    free(peers);
}
