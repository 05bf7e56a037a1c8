#include "soft/events.h"

#include "soft/tuning.h"

static bool lists(const rw_touches *touches, rw_touch touch)
{
    const rw_touch *found = touches->count == 0 ? NULL
                                                : bsearch(&touch.id, touches->items, touches->count,
                                                          sizeof touch, rw_compare_indices);
    return found && found->sensor == touch.sensor;
}

static float separation_of(const rw_soft_contact *contact)
{
    return rw_dot(rw_stencil_position(&contact->stencil), contact->normal) - contact->level;
}

static bool is_own(const rw_soft_state *state, const rw_particle *node)
{
    return (uintptr_t)node - (uintptr_t)state->particles < state->node_count * sizeof *node;
}

/// Returns the point on the body's skin, in the world.
static rw_vector locate(const rw_soft_body *body, const rw_soft_contact *contact,
                        rw_vector *outward)
{
    const rw_soft_state *state = &body->state;
    const rw_stencil *stencil = &contact->stencil;
    *outward = is_own(state, stencil->nodes[0]) ? rw_negate(contact->normal) : contact->normal;
    rw_vector point = rw_scale(*outward, body->bounds.skin);
    for (uint32_t k = 0; k < stencil->count; k++)
        if (is_own(state, stencil->nodes[k]))
            point = rw_add_scaled(point, stencil->nodes[k]->position, fabsf(stencil->weights[k]));
    return rw_add(state->origin, point);
}

static void begin_contact(rw_world *world, const rw_soft_body *body, uint32_t other,
                          const rw_soft_contact *contact)
{
    rw_vector outward, point = locate(body, contact, &outward);
    rw_log_event(&world->events, RW_CONTACT_BEGIN, body->state.id, other, point, outward);
}

void rw_watch_for_hit(rw_soft_body *body, uint32_t other, uint32_t first)
{
    if (body->hits.count == 0 || body->hits.items[body->hits.count - 1].other != other)
        *rw_append(&body->hits) = (rw_soft_hit){.other = other};
    for (uint32_t i = first; i < body->contacts.count; i++)
        body->contacts.items[i].hit = body->hits.count - 1;
    rw_soft_pair *pair = body->pair_count > 0 ? &body->pairs.items[body->pair_count - 1] : NULL;
    if (pair && pair->bodies[1]->state.id == other)
        pair->hit = body->hits.count - 1;
}

void rw_note_impact(rw_soft_body *body, const rw_soft_contact *contact, float mass)
{
    rw_soft_hit *hit = &body->hits.items[contact->hit];
    hit->impact_impulse += mass * contact->approach;
    if (contact->approach > hit->speed) {
        hit->speed = contact->approach;
        hit->point = locate(body, contact, &hit->normal);
    }
}

void rw_report_soft_hits(rw_world *world, const rw_soft_body *body)
{
    for (uint32_t i = 0; i < body->hits.count; i++) {
        const rw_soft_hit *hit = &body->hits.items[i];
        if (hit->other == body->state.id ||
            !(hit->impulse > 0 && hit->impact_impulse > RW_HIT_SHARE * hit->impulse))
            continue;
        rw_event *event = rw_log_event(&world->events, RW_CONTACT_HIT, body->state.id, hit->other,
                                       hit->point, hit->normal);
        event->speed = hit->speed;
        event->impulse = hit->impulse;
    }
}

void rw_note_touch(rw_world *world, const rw_soft_body *body, rw_touch other, uint32_t first)
{
    rw_touches *noted = &world->softs->touches;
    if (noted->count > 0 && noted->items[noted->count - 1].id == other.id)
        return;
    const rw_soft_contact *nearest = NULL;
    float least = other.sensor ? 0 : RW_CONTACT_MARGIN;
    for (uint32_t i = first; i < body->contacts.count; i++) {
        const rw_soft_contact *contact = &body->contacts.items[i];
        float separation =
            separation_of(contact) - (other.sensor ? 0 : rw_max(contact->closing, 0));
        if (separation < least) {
            least = separation;
            nearest = contact;
        }
    }
    if (!nearest)
        return;
    *rw_append(noted) = other;
    if (lists(&body->state.touches, other))
        return;
    if (other.sensor)
        rw_log_event(&world->events, RW_SENSOR_ENTER, other.id, body->state.id, (rw_vector){0},
                     (rw_vector){0});
    else
        begin_contact(world, body, other.id, nearest);
}

void rw_close_touches(rw_world *world, rw_soft_body *body)
{
    rw_touches *noted = &world->softs->touches, *kept = &body->state.touches;
    rw_sort(noted, rw_compare_indices);
    for (uint32_t i = 0; i < kept->count; i++)
        if (!lists(noted, kept->items[i]))
            rw_log_event(&world->events, kept->items[i].sensor ? RW_SENSOR_LEAVE : RW_CONTACT_END,
                         kept->items[i].id, body->state.id, (rw_vector){0}, (rw_vector){0});
    kept->count = 0;
    for (uint32_t i = 0; i < noted->count; i++)
        *rw_append(kept) = noted->items[i];
    noted->count = 0;
}
