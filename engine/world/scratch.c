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
        free(thread->overlaps.items);
        free(thread->results.items);
        free(thread->idle_pairs.items);
        free(thread->demands.items);
        free(thread->internal_edges.items);
        free(scratch->contact_outputs[i].hits.items);
        free(thread->refits.items);
        free(thread->fast_bodies.items);
        free(thread->escaped.items);
    }
    for (int batch = 0; batch < RW_BATCHES; batch++)
        free(scratch->batches[batch].items);
    free(scratch->contact_outputs);
    free(scratch->forces.items);
    free(scratch->results.items);
    free(scratch->due_pairs.items);
    free(scratch->islands.items);
    free(scratch->island_by_slot.items);
    free(scratch->kinematic.items);
    free(scratch->body_list.items);
    free(scratch->impacts.items);
    free(scratch->struck.items);
    free(scratch->saved_contacts.items);
    free(scratch->held.items);
    free(scratch->responses);
    free(scratch);
}
