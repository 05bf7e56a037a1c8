#include "sim/saved_scene.h"

#include <stdlib.h>

#include "proto/protobuf.h"
#include "sim/convert/body.h"

enum {
    LEAST_CACHED_BYTES = 4096,
};

typedef struct encoded_shape {
    uint64_t hash;
    buffer bytes; ///< a Body that has nothing else
    bool is_used; ///< by the scene that is being encoded
} encoded_shape;

/// The large shapes of the last scene, by ascending hash.
typedef struct shape_cache {
    encoded_shape *items;
    size_t count;
} shape_cache;

static size_t place_of(const shape_cache *cache, uint64_t hash)
{
    size_t low = 0, high = cache->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cache->items[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(shape_cache *cache, size_t place, uint64_t hash, span bytes)
{
    cache->items = reallocate(cache->items, (cache->count + 1) * sizeof *cache->items);
    encoded_shape *added = &cache->items[place];
    memmove(added + 1, added, (cache->count++ - place) * sizeof *added);
    *added = (encoded_shape){.hash = hash, .is_used = true};
    buffer_append(&added->bytes, bytes.data, bytes.size);
}

static void drop_unused(shape_cache *cache)
{
    size_t kept = 0;
    for (size_t i = 0; i < cache->count; i++) {
        encoded_shape each = cache->items[i];
        if (each.is_used)
            cache->items[kept++] = (encoded_shape){each.hash, each.bytes, .is_used = false};
        else
            buffer_free(&each.bytes);
    }
    cache->count = kept;
}

static void append_shape(world *source, converter *c, uint32_t id, buffer *out)
{
    shape_cache *cache = source->shape_cache;
    uint64_t hash = rw_world_shape_hash(source->physics, id);
    size_t place = place_of(cache, hash), start = out->size;
    if (place < cache->count && cache->items[place].hash == hash) {
        cache->items[place].is_used = true;
        buffer_append(out, cache->items[place].bytes.data, cache->items[place].bytes.size);
        return;
    }
    msg_Body shaped = {0};
    write_shape_of(c, source->physics, id, &shaped);
    protobuf_encode(&msg_Body_schema, &shaped, out);
    if (out->size - start >= LEAST_CACHED_BYTES)
        insert(cache, place, hash, (span){out->data + start, out->size - start});
}

/// Two encoded messages in a row read as one that has the fields of both.
void world_encode_scene(world *source, buffer *out)
{
    if (!source->shape_cache)
        source->shape_cache = allocate(sizeof *source->shape_cache);
    arena memory = {0};
    converter c = world_converter(source, &memory, NULL);
    c.omits_shapes = true;
    msg_Scene scene = world_describe(source, &c);
    buffer body = {0};
    for (size_t i = 0; i < scene.bodies.count; i++) {
        body.size = 0;
        protobuf_encode(&msg_Body_schema, &scene.bodies.items[i], &body);
        append_shape(source, &c, scene.bodies.items[i].id, &body);
        protobuf_append_field(msg_Scene_bodies_tag, buffer_span(&body), out);
    }
    scene.bodies.count = 0;
    protobuf_encode(&msg_Scene_schema, &scene, out);
    drop_unused(source->shape_cache);
    buffer_free(&body);
    arena_free(&memory);
}

void shape_cache_free(shape_cache *cache)
{
    if (!cache)
        return;
    drop_unused(cache); // which between two scenes is all
    free(cache->items);
    free(cache);
}
