/* A dataset from lines of cells with "|" between, of which the first is the header. */
#pragma once

#include "base/dataset.h"

static inline struct dataset *dataset_of_rows(enum data_format format, const char *text) {
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(format);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) headers = g_strsplit(lines[0], "|", -1);
    dataset_open(builder, VALUE_LIST, NULL);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "|", -1);
        dataset_open(builder, VALUE_RECORD, NULL);
        for (guint i = 0; headers[i]; i++)
            dataset_add(builder, headers[i], i < g_strv_length(cells) ? cells[i] : "");
        dataset_close(builder);
    }
    dataset_close(builder);
    return dataset_builder_finish(builder, USEC_NEVER, NULL);
}
