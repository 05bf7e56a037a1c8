#include "client/broadcast.h"

#include "proto/protobuf.h"
#include "room/admission.h"
#include "sim/convert/body.h"
#include "sim/convert/geometry.h"
#include "sim/convert/state.h"

enum {
    NEWCOMERS_A_SECOND = 1000, ///< whose Welcomes leave the socket loop time for the others
};

typedef msg_ServerMessage composer(const audience *all, converter *c);

static void release_each(message_buffer **frames)
{
    for (int format = 0; format < ENCODING_COUNT; format++) {
        message_release(frames[format]);
        frames[format] = NULL;
    }
}

void broadcast_to(broadcast *shared, struct client *hearer)
{
    message_buffer **encoded = &shared->frames[hearer->encoding];
    if (!*encoded)
        *encoded = message_encode(&shared->message, hearer->encoding);
    send_queue_push(&hearer->send_queue, *encoded);
}

void broadcast_end(broadcast *shared)
{
    release_each(shared->frames);
}

void send_to(struct client *hearer, msg_ServerMessage message, encoding format)
{
    message_buffer *encoded = message_encode(&message, format);
    send_queue_push(&hearer->send_queue, encoded);
    message_release(encoded);
}

static msg_ServerMessage compose_bare_welcome(const audience *all)
{
    msg_Welcome welcome = {
        .server_version = ROTORWIRE_VERSION,
        .world = all->world_name,
        .tick = rw_world_tick(all->world->physics),
        .paused = all->world->paused,
        .has_speed = all->world->speed != 1,
        .speed = all->world->speed,
    };
    return SERVER_MESSAGE(welcome, welcome);
}

static msg_ServerMessage compose_welcome(const audience *all, converter *c)
{
    msg_ServerMessage message = compose_bare_welcome(all);
    message.welcome.has_scene = true;
    message.welcome.scene = world_describe(all->world, c);
    write_welcome_geometries(c, all->world->physics, &message.welcome);
    return message;
}

static msg_ServerMessage compose_snapshot(const audience *all, converter *c)
{
    return SERVER_MESSAGE(snapshot, write_snapshot(c, all->world->physics));
}

static message_buffer *cached(const audience *all, message_buffer **cache, encoding format,
                              composer *compose)
{
    if (!cache[format]) {
        arena memory = {0};
        converter c = world_converter(all->world, &memory, NULL);
        msg_ServerMessage message = compose(all, &c);
        cache[format] = message_encode(&message, format);
        arena_free(&memory);
    }
    return cache[format];
}

static void drop_greetings(audience *all)
{
    for (size_t role = 0; role < COUNT_OF(all->greetings); role++) {
        for (int format = 0; format < ENCODING_COUNT; format++) {
            message_release(all->greetings[role][format].content);
            all->greetings[role][format].content = NULL;
        }
    }
}

static void drop_cache(audience *all)
{
    if (all->welcomes[ENCODING_PROTOBUF] || all->welcomes[ENCODING_JSON])
        drop_greetings(all);
    release_each(all->welcomes);
    release_each(all->snapshots);
}

static msg_ServerMessage with_rights(msg_ServerMessage message, const permissions *granted,
                                     arena *memory)
{
    message.welcome.role = granted->role;
    message.welcome.identity = granted->identity;
    message.welcome.forbidden = list_forbidden(granted, memory);
    message.welcome.confined = granted->confined;
    return message;
}

static bool is_for(const greeting *kept, const permissions *granted)
{
    return kept->content && kept->permissions.confined == granted->confined &&
           strcmp(kept->permissions.identity, granted->identity) == 0;
}

/// The world is described once for all, and each client's permissions are added to the encoded
/// bytes.
static message_buffer *greet(audience *all, const struct client *hearer, arena *memory)
{
    encoding format = hearer->encoding;
    greeting *kept = &all->greetings[hearer->permissions.role][format];
    if (is_for(kept, &hearer->permissions))
        return kept->content;
    msg_ServerMessage own = with_rights(SERVER_MESSAGE(welcome, {0}), &hearer->permissions, memory);
    message_release(kept->content);
    *kept = (greeting){
        hearer->permissions,
        message_extend(cached(all, all->welcomes, format, compose_welcome), &own, "role")};
    return kept->content;
}

static void welcome(audience *all, struct client *hearer)
{
    if (hearer->gone || hearer->peer)
        return;
    all->described += !hearer->quiet;
    arena memory = {0};
    if (hearer->quiet)
        send_to(hearer, with_rights(compose_bare_welcome(all), &hearer->permissions, &memory),
                hearer->encoding);
    else
        send_queue_push(&hearer->send_queue, greet(all, hearer, &memory));
    arena_free(&memory);
}

void audience_init(audience *all, const world *watched, const char *world_name)
{
    *all = (audience){.world = watched, .world_name = world_name, .first_id = 1};
    TAILQ_INIT(&all->clients);
}

void audience_destroy(audience *all)
{
    for (struct client *next, *freed = TAILQ_FIRST(&all->clients); freed; freed = next) {
        next = TAILQ_NEXT(freed, link);
        lineup_drop(&all->lineup, freed);
        client_free(freed);
    }
    gallery_free(&all->gallery);
    buffer_free(&all->feed.news);
    drop_cache(all);
}

void audience_admit(audience *all, struct client *newcomer)
{
    TAILQ_INSERT_TAIL(&all->clients, newcomer, link);
    all->count++;
    newcomer->id = ++all->last_id;
    if (newcomer->peer) {
        LIST_INSERT_HEAD(&all->feed.peers, newcomer->peer, link);
        all->feed.peer_count++;
    }
    welcome(all, newcomer);
}

bool audience_is_crowded(const audience *all, const struct client *newcomer, bool is_tick_near)
{
    uint32_t tick_rate = rw_world_settings(all->world->physics)->tick_rate;
    bool may_compose = all->described == 0 && !is_tick_near;
    return !newcomer->quiet &&
           (all->welcomes[newcomer->encoding] ? all->described * tick_rate >= NEWCOMERS_A_SECOND
                                              : !may_compose);
}

void audience_dismiss(audience *all, struct client *leaver)
{
    lineup_drop(&all->lineup, leaver);
    TAILQ_REMOVE(&all->clients, leaver, link);
    all->count--;
    if (leaver->peer) {
        LIST_REMOVE(leaver->peer, link);
        all->feed.peer_count--;
    }
}

struct client *audience_find(const audience *all, uint32_t id)
{
    EACH_CLIENT(each, all)
    {
        if (each->id == id)
            return each;
    }
    return NULL;
}

static bool lacks_shapes(const msg_Changes *changes)
{
    for (size_t i = 0; i < changes->changed.count; i++)
        if (!changes->changed.items[i].which_shape)
            return true;
    return false;
}

/// Leaves out a body that has no shape to give, since the same changes remove it.
static void add_shapes(converter *c, const rw_world *physics, msg_Changes *changes)
{
    const msg_Body *given = changes->changed.items;
    size_t count = changes->changed.count;
    memset(&changes->changed, 0, sizeof changes->changed);
    for (size_t i = 0; i < count; i++) {
        msg_Body body = given[i];
        if (body.which_shape || write_shape_of(c, physics, body.id, &body))
            *LIST_APPEND(changes->changed, c->memory) = body;
    }
}

static msg_ServerMessage compose_changes(const audience *all, converter *c, msg_Changes changes,
                                         bool adds_shapes)
{
    changes.tick = rw_world_tick(all->world->physics);
    if (adds_shapes)
        add_shapes(c, all->world->physics, &changes);
    write_changed_geometries(c, all->world->physics, &changes);
    return SERVER_MESSAGE(changes, changes);
}

void audience_world_changed(audience *all, const msg_Changes *changes)
{
    drop_cache(all);
    if (all->count == all->feed.peer_count || protobuf_is_empty(&msg_Changes_schema, changes))
        return;
    arena memory = {0};
    converter c = world_converter(all->world, &memory, NULL);
    broadcast as_given = {0}, with_shapes = {0};
    bool is_lacking = lacks_shapes(changes);
    notifier_begin_batch();
    EACH_CLIENT(each, all)
    {
        if (each->peer)
            continue;
        bool adds_shapes = is_lacking && !each->subscription.keeps_shapes;
        broadcast *news = adds_shapes ? &with_shapes : &as_given;
        if (!news->message.which_message)
            news->message = compose_changes(all, &c, *changes, adds_shapes);
        broadcast_to(news, each);
    }
    notifier_end_batch();
    broadcast_end(&as_given);
    broadcast_end(&with_shapes);
    arena_free(&memory);
}

void audience_world_replaced(audience *all)
{
    lineup_restart(&all->lineup);
    drop_cache(all);
    EACH_CLIENT(each, all)
    welcome(all, each);
}

void audience_send_events(audience *all)
{
    const rw_world *physics = all->world->physics;
    if (rw_world_events(physics).count == 0)
        return;
    arena memory = {0};
    converter c = world_converter(all->world, &memory, NULL);
    broadcast unfiltered = {0};
    EACH_CLIENT(each, all)
    {
        const event_filter *filter = &each->subscription.events;
        if (event_filter_passes_all(filter)) {
            if (!unfiltered.message.which_message)
                unfiltered.message = SERVER_MESSAGE(events, write_events(&c, physics, filter));
            broadcast_to(&unfiltered, each);
        } else if (filter->kinds) {
            msg_Events chosen = write_events(&c, physics, filter);
            if (chosen.events.count > 0)
                send_to(each, SERVER_MESSAGE(events, chosen), each->encoding);
        }
    }
    broadcast_end(&unfiltered);
    arena_free(&memory);
}

bool audience_wants_snapshots(const audience *all)
{
    EACH_CLIENT(each, all)
    {
        if (each->subscription.snapshot_rate > 0)
            return true;
    }
    return false;
}

uint32_t audience_send_snapshots(audience *all, const ticker *clock)
{
    uint32_t dropped = 0;
    notifier_begin_batch();
    lineup_send(&all->lineup, all->world, clock);
    EACH_CLIENT(each, all)
    {
        if (!each->seat.channel && ticker_fires_at(clock, each->subscription.snapshot_rate))
            dropped += send_queue_push_snapshot(
                &each->send_queue, cached(all, all->snapshots, each->encoding, compose_snapshot));
    }
    notifier_end_batch();
    return dropped;
}
