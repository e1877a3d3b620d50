/* Any bytes give a message, or a dataset that its reader accepts and that has no control
 * character but line ends. */
#include "parse/data.h"
#include "fuzz/fuzz.h"

static void check_text(const char *text) {
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        g_assert(*at == '\n' || !g_unichar_iscntrl(g_utf8_get_char(at)));
}

static void check_value(const struct dataset *dataset, value_id value) {
    check_text(value_name(dataset, value));
    check_text(value_text(dataset, value));
    value_foreach(dataset, value, child) {
        check_value(dataset, child);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    struct data_options options = {.now = INT64_C(1798268400) * USEC_PER_SEC, .days = 2};
    g_autoptr(GError) error = NULL;
    g_autoptr(Dataset) dataset = data_parse(bytes, &options, &error);
    if (!dataset) {
        g_assert(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_autoptr(Dataset) copy = dataset_from_bytes(dataset_bytes(dataset));
    g_assert(copy && dataset_valid_until(copy) > options.now);
    check_value(copy, VALUE_ROOT);
    return 0;
}
