/* Whatever a worker sends is refused, or is a tree of UTF-8 that can be walked. The input is laid
 * over a good dataset, which gets it past the header. */
#include "base/dataset.h"
#include "fuzz/fuzz.h"

static void walk(const struct dataset *dataset, value_id value, int depth) {
    g_assert(depth <= DATASET_MAX_DEPTH && value_kind(dataset, value) <= VALUE_RECORD);
    g_assert(g_utf8_validate(value_name(dataset, value), -1, NULL));
    g_assert(g_utf8_validate(value_text(dataset, value), -1, NULL));
    value_foreach(dataset, value, child) {
        g_assert(value_find(dataset, value, value_key(dataset, child)) <= child);
        walk(dataset, child, depth + 1);
    }
}

static struct dataset *make_sample(void) {
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_CSV);
    dataset_open(builder, VALUE_LIST, NULL);
    for (int i = 0; i < 2; i++) {
        dataset_open(builder, VALUE_RECORD, NULL);
        dataset_add(builder, "Name", "Café");
        dataset_close(builder);
    }
    dataset_close(builder);
    return dataset_builder_finish(builder, USEC_NEVER, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Dataset) sample = make_sample();
    size_t good_size = 0;
    const uint8_t *good = g_bytes_get_data(dataset_bytes(sample), &good_size);
    GByteArray *mixed = g_byte_array_new();
    for (size_t i = 0; i < MAX(size, good_size); i++) {
        uint8_t byte = (i < size ? data[i] : 0) ^ (i < good_size ? good[i] : 0);
        g_byte_array_append(mixed, &byte, 1);
    }
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(mixed);
    g_autoptr(Dataset) dataset = dataset_from_bytes(bytes);
    if (dataset)
        walk(dataset, VALUE_ROOT, 0);
    return 0;
}
