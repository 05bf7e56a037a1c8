#include "host/audience.h"

#include "codec/protobuf.h"
#include "convert/body.h"
#include "convert/geometry.h"
#include "convert/state.h"
#include "host/admission.h"

enum {
    NEWCOMERS_A_SECOND = 1000, ///< whose Welcomes leave the socket loop time for the others
};

typedef msg_ServerMessage composer(const audience *all, converter *c);

static void release_each(frame **frames)
{
    for (int format = 0; format < ENCODING_COUNT; format++) {
        frame_release(frames[format]);
        frames[format] = NULL;
    }
}

void broadcast_to(broadcast *shared, guest *hearer)
{
    frame **encoded = &shared->frames[hearer->encoding];
    if (!*encoded)
        *encoded = frame_encode(&shared->message, hearer->encoding);
    mailbox_post(&hearer->mailbox, *encoded);
}

void broadcast_end(broadcast *shared)
{
    release_each(shared->frames);
}

void send_to(guest *hearer, msg_ServerMessage message, encoding format)
{
    frame *encoded = frame_encode(&message, format);
    mailbox_post(&hearer->mailbox, encoded);
    frame_release(encoded);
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

static frame *cached(const audience *all, frame **cache, encoding format, composer *compose)
{
    if (!cache[format]) {
        arena memory = {0};
        converter c = world_converter(all->world, &memory, NULL);
        msg_ServerMessage message = compose(all, &c);
        cache[format] = frame_encode(&message, format);
        arena_free(&memory);
    }
    return cache[format];
}

static void drop_greetings(audience *all)
{
    for (size_t role = 0; role < COUNT_OF(all->greetings); role++) {
        for (int format = 0; format < ENCODING_COUNT; format++) {
            frame_release(all->greetings[role][format].content);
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

static msg_ServerMessage with_rights(msg_ServerMessage message, const rights *granted,
                                     arena *memory)
{
    message.welcome.role = granted->role;
    message.welcome.identity = granted->identity;
    message.welcome.forbidden = list_forbidden(granted, memory);
    message.welcome.confined = granted->confined;
    return message;
}

static bool is_for(const greeting *kept, const rights *granted)
{
    return kept->content && kept->rights.confined == granted->confined &&
           strcmp(kept->rights.identity, granted->identity) == 0;
}

/// The world is described once for all, and each guest's rights are added to the encoded bytes.
static frame *greet(audience *all, const guest *hearer, arena *memory)
{
    encoding format = hearer->encoding;
    greeting *kept = &all->greetings[hearer->rights.role][format];
    if (is_for(kept, &hearer->rights))
        return kept->content;
    msg_ServerMessage own = with_rights(SERVER_MESSAGE(welcome, {0}), &hearer->rights, memory);
    frame_release(kept->content);
    *kept =
        (greeting){hearer->rights,
                   frame_extend(cached(all, all->welcomes, format, compose_welcome), &own, "role")};
    return kept->content;
}

static void welcome(audience *all, guest *hearer)
{
    if (hearer->gone || hearer->liaison)
        return;
    all->described += !hearer->quiet;
    arena memory = {0};
    if (hearer->quiet)
        send_to(hearer, with_rights(compose_bare_welcome(all), &hearer->rights, &memory),
                hearer->encoding);
    else
        mailbox_post(&hearer->mailbox, greet(all, hearer, &memory));
    arena_free(&memory);
}

void audience_init(audience *all, const world *watched, const char *world_name)
{
    *all = (audience){.world = watched, .world_name = world_name, .first_id = 1};
    TAILQ_INIT(&all->guests);
}

void audience_destroy(audience *all)
{
    for (guest *next, *freed = TAILQ_FIRST(&all->guests); freed; freed = next) {
        next = TAILQ_NEXT(freed, link);
        lineup_drop(&all->lineup, freed);
        guest_free(freed);
    }
    gallery_free(&all->gallery);
    buffer_free(&all->feed.news);
    drop_cache(all);
}

void audience_admit(audience *all, guest *newcomer)
{
    TAILQ_INSERT_TAIL(&all->guests, newcomer, link);
    all->count++;
    newcomer->id = ++all->last_id;
    if (newcomer->liaison) {
        LIST_INSERT_HEAD(&all->feed.liaisons, newcomer->liaison, link);
        all->feed.liaison_count++;
    }
    welcome(all, newcomer);
}

bool audience_is_crowded(const audience *all, const guest *newcomer, bool is_tick_near)
{
    uint32_t tick_rate = rw_world_settings(all->world->physics)->tick_rate;
    bool may_compose = all->described == 0 && !is_tick_near;
    return !newcomer->quiet &&
           (all->welcomes[newcomer->encoding] ? all->described * tick_rate >= NEWCOMERS_A_SECOND
                                              : !may_compose);
}

void audience_dismiss(audience *all, guest *leaver)
{
    lineup_drop(&all->lineup, leaver);
    TAILQ_REMOVE(&all->guests, leaver, link);
    all->count--;
    if (leaver->liaison) {
        LIST_REMOVE(leaver->liaison, link);
        all->feed.liaison_count--;
    }
}

guest *audience_find(const audience *all, uint32_t id)
{
    EACH_GUEST(each, all)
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
    if (all->count == all->feed.liaison_count || protobuf_is_empty(&msg_Changes_schema, changes))
        return;
    arena memory = {0};
    converter c = world_converter(all->world, &memory, NULL);
    broadcast as_given = {0}, with_shapes = {0};
    bool is_lacking = lacks_shapes(changes);
    bell_begin_round();
    EACH_GUEST(each, all)
    {
        if (each->liaison)
            continue;
        bool adds_shapes = is_lacking && !each->subscription.keeps_shapes;
        broadcast *news = adds_shapes ? &with_shapes : &as_given;
        if (!news->message.which_message)
            news->message = compose_changes(all, &c, *changes, adds_shapes);
        broadcast_to(news, each);
    }
    bell_end_round();
    broadcast_end(&as_given);
    broadcast_end(&with_shapes);
    arena_free(&memory);
}

void audience_world_replaced(audience *all)
{
    lineup_restart(&all->lineup);
    drop_cache(all);
    EACH_GUEST(each, all)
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
    EACH_GUEST(each, all)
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
    EACH_GUEST(each, all)
    {
        if (each->subscription.snapshot_rate > 0)
            return true;
    }
    return false;
}

uint32_t audience_send_snapshots(audience *all, const metronome *clock)
{
    uint32_t dropped = 0;
    bell_begin_round();
    lineup_send(&all->lineup, all->world, clock);
    EACH_GUEST(each, all)
    {
        if (!each->seat.channel && metronome_strikes(clock, each->subscription.snapshot_rate))
            dropped += mailbox_post_snapshot(
                &each->mailbox, cached(all, all->snapshots, each->encoding, compose_snapshot));
    }
    bell_end_round();
    return dropped;
}
