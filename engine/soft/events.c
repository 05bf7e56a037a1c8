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
    return rw_dot(rw_grip_position(&contact->grip), contact->normal) - contact->level;
}

static bool is_own(const rw_soft_state *state, const rw_particle *node)
{
    return (uintptr_t)node - (uintptr_t)state->particles < state->node_count * sizeof *node;
}

static void begin_contact(rw_world *world, const rw_soft_body *body, uint32_t other,
                          const rw_soft_contact *contact)
{
    const rw_soft_state *state = &body->state;
    const rw_grip *grip = &contact->grip;
    rw_vector outward =
        is_own(state, grip->nodes[0]) ? rw_negate(contact->normal) : contact->normal;
    rw_vector point = rw_add_scaled(state->origin, outward, body->outline.skin);
    for (uint32_t k = 0; k < grip->count; k++)
        if (is_own(state, grip->nodes[k]))
            point = rw_add_scaled(point, grip->nodes[k]->position, fabsf(grip->weights[k]));
    rw_log_event(&world->events, RW_CONTACT_BEGIN, state->id, other, point, outward);
    float speed = contact->closing / world->tick_time;
    if (speed > RW_HIT_SPEED)
        rw_log_event(&world->events, RW_CONTACT_HIT, state->id, other, point, outward)->speed =
            speed;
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
