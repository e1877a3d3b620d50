#include "media/worker/table_artwork.h"

#include "media/worker/source_open.h"
#include "media/worker/table/board.h"

#include <math.h>

#define MAX_SIDE 32000

/* A board, with what it borrows. */
struct table_artwork {
    struct table *table;
    struct board_request request;
    struct artwork board;
};

static bool draw(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error) {
    const struct artwork *board = &((const struct table_artwork *)artwork->data)->board;
    return board->draw(board, crop, out, error);
}

static void destroy(void *data) {
    struct table_artwork *own = data;
    if (own->board.destroy)
        own->board.destroy(own->board.data);
    g_clear_pointer(&own->request.logo, source_destroy);
    g_clear_pointer(&own->request.backdrop, source_destroy);
    g_clear_pointer(&own->table, table_destroy);
    g_free(own);
}

static bool open_picture(const char *path, const struct load_context *context,
                         struct source **source, GError **error) {
    if (!path)
        return true;
    *source = source_open(&(struct source_request){.path = path, .context = context}, error);
    if (!*source)
        g_prefix_error(error, "%s: ", path);
    return *source != NULL;
}

static int side(double given, double most) {
    return (int)lround(CLAMP(given > 0 ? given : most, 1, MAX_SIDE));
}

bool table_artwork_make(struct artwork *artwork, struct job *job, struct room room,
                        GError **error) {
    const struct load_context *context = &job->request.picture.context;
    g_autoptr(GBytes) packed = attachments_map_bytes(&job->received, 0);
    struct table *table = packed ? table_unpack(packed) : NULL;
    if (!table)
        return refuse_as(error, ERROR_PASSING, "the table did not arrive");
    struct table_artwork *own = g_new(struct table_artwork, 1);
    *own = (struct table_artwork){.table = table,
                                  .request = {.table = table,
                                              .width = side(room.width, room.max_width),
                                              .height = side(room.height, room.max_height),
                                              .page = job->request.picture.page,
                                              .context = context}};
    if (!open_picture(table->style.texts[TABLE_LOGO], context, &own->request.logo, error) ||
        !open_picture(table->style.texts[TABLE_BACKDROP], context, &own->request.backdrop, error) ||
        !board_make(&own->board, &own->request, &job->answer.pages, error)) {
        destroy(own);
        return false;
    }
    *artwork = own->board;
    artwork->draw = draw;
    artwork->data = own;
    artwork->destroy = destroy;
    return true;
}
