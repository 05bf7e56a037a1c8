#include "world/scratch.h"

rw_scratch *rw_scratch_create(uint32_t slice_count)
{
    rw_scratch *scratch =
        rw_allocate_aligned(sizeof *scratch + slice_count * sizeof(rw_thread_scratch));
    scratch->slice_count = slice_count;
    scratch->contact_outputs = rw_allocate(slice_count * sizeof *scratch->contact_outputs);
    return scratch;
}

void rw_scratch_destroy(rw_scratch *scratch)
{
    for (uint32_t i = 0; i < scratch->slice_count; i++) {
        rw_thread_scratch *thread = &scratch->threads[i];
        rw_free(thread->overlaps.items);
        rw_free(thread->results.items);
        rw_free(thread->idle_pairs.items);
        rw_free(thread->demands.items);
        rw_free(thread->internal_edges.items);
        rw_free(thread->left_tiles.items);
        rw_free(scratch->contact_outputs[i].hits.items);
        rw_free(thread->refits.items);
        rw_free(thread->fast_bodies.items);
        rw_free(thread->escaped.items);
    }
    for (int batch = 0; batch < RW_BATCHES; batch++)
        rw_free(scratch->batches[batch].items);
    rw_free(scratch->contact_outputs);
    rw_free(scratch->forces.items);
    rw_free(scratch->results.items);
    rw_free(scratch->due_pairs.items);
    rw_free(scratch->islands.items);
    rw_free(scratch->island_by_slot.items);
    rw_free(scratch->kinematic.items);
    rw_free(scratch->body_list.items);
    rw_free(scratch->impacts.items);
    rw_free(scratch->struck.items);
    rw_free(scratch->saved_contacts.items);
    rw_free(scratch->held.items);
    rw_free(scratch->responses);
    rw_free(scratch);
}
