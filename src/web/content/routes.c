#include "web/content/routes.h"

#include "web/content/describe.h"
#include "web/content/edit.h"
#include "web/content/office.h"
#include "web/content/preview.h"
#include "web/content/thumbnail.h"
#include "web/content/trash.h"
#include "web/content/upkeep.h"
#include "web/content/upload.h"

#define SMALL_SIDE 320
#define LARGE_SIDE 960
#define MAX_ORDER_BYTES ((size_t)1 << 20)

/* Takes over `body`, which is NULL if there is an error. */
static void reply(struct web_exchange *exchange, unsigned status, json_t *body,
                  const GError *error) {
    if (body)
        exchange_reply_json(exchange, status, body);
    else
        content_fail(exchange, error);
}

static void reply_image(struct web_exchange *exchange, const char *type, GBytes *image,
                        const GError *error) {
    if (image)
        exchange_reply_bytes(exchange, type, image);
    else
        content_fail(exchange, error);
}

static struct slides *open_to_read(struct web_exchange *exchange, GError **error) {
    return slides_open(exchange_site(exchange), exchange_parameter(exchange, "id"), error);
}

static struct slides *open_to_edit(struct web_exchange *exchange, GError **error) {
    const char *version = json_string_value(json_object_get(exchange_json(exchange), "version"));
    version = version ? version : exchange_query(exchange, "version");
    if (version)
        return slides_open_to_edit(exchange_site(exchange), exchange_parameter(exchange, "id"),
                                   version, error);
    g_set_error(error, CONTENT_ERROR, CONTENT_INVALID, "The playlist's \"version\" is missing.");
    return NULL;
}

static struct slide *find_slide(struct web_exchange *exchange, const struct slides *slides,
                                GError **error) {
    return slides ? slides_find(slides, exchange_parameter(exchange, "slide"), error) : NULL;
}

static json_t *save(const struct slides *slides, GError **error) {
    g_autoptr(Slides) changed = slides_try(slides, error);
    return changed && slides_save(slides, changed, error) ? describe_slides(changed) : NULL;
}

/* After its files have changed. */
static json_t *describe_afresh(struct web_exchange *exchange, GError **error) {
    g_autoptr(Slides) slides = open_to_read(exchange, error);
    return slides ? describe_slides(slides) : NULL;
}

static void get_playlists(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(exchange_site(exchange), &error);
    reply(exchange, 200, live ? describe_folders(live) : NULL, error);
}

static void get_playlist(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    json_t *body = describe_afresh(exchange, &error);
    reply(exchange, 200, body, error);
}

static void put_order(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_edit(exchange, &error);
    const json_t *order = json_object_get(exchange_json(exchange), "order");
    json_t *body = slides && edit_order(slides, order, &error) ? save(slides, &error) : NULL;
    reply(exchange, 200, body, error);
}

static void post_slide(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_edit(exchange, &error);
    g_autofree char *id = NULL;
    bool added = slides && edit_add_text(slides, exchange_json(exchange), &id, &error);
    json_t *body = added ? save(slides, &error) : NULL;
    if (body)
        json_object_set_new(body, "added", json_string(id));
    reply(exchange, 201, body, error);
}

static void patch_slide(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_edit(exchange, &error);
    struct slide *slide = find_slide(exchange, slides, &error);
    bool edited = slide && edit_slide(slides, slide, exchange_json(exchange), &error);
    json_t *body = edited ? save(slides, &error) : NULL;
    reply(exchange, 200, body, error);
}

static void delete_slide(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_edit(exchange, &error);
    struct slide *slide = find_slide(exchange, slides, &error);
    g_autofree char *undo = slide ? trash_slide(slides, slide, &error) : NULL;
    json_t *body = undo ? describe_afresh(exchange, &error) : NULL;
    if (body)
        json_object_set_new(body, "undo", json_string(undo));
    reply(exchange, 200, body, error);
}

static void post_undo(struct web_exchange *exchange) {
    const char *undo = NULL;
    if (!exchange_get_text(exchange, "undo", true, &undo))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = slides_open_to_edit(
        exchange_site(exchange), exchange_parameter(exchange, "id"), NULL, &error);
    bool undone = slides && trash_undo(slides, undo, &error);
    json_t *body = undone ? describe_afresh(exchange, &error) : NULL;
    reply(exchange, 200, body, error);
}

/* So that an upload can be let go of before its reply is sent. */
static void clear_upload(void *data) {
    upload_destroy(*(struct upload **)data);
    g_free(data);
}

static void begin_file(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    struct upload *upload =
        upload_begin(exchange_site(exchange), exchange_parameter(exchange, "id"),
                     exchange_parameter(exchange, "name"), exchange_length(exchange), &error);
    if (upload)
        exchange_set_data(exchange, g_memdup2(&upload, sizeof(struct upload *)), clear_upload);
    else
        content_fail(exchange, error);
}

static void receive_file(struct web_exchange *exchange, const void *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    struct upload **upload = exchange_data(exchange);
    if (upload_add(*upload, bytes, size, &error))
        return;
    g_clear_pointer(upload, upload_destroy);
    content_fail(exchange, error);
}

static void put_file(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    struct upload **upload = exchange_data(exchange);
    g_autofree char *name = upload_finish(*upload, &error);
    g_clear_pointer(upload, upload_destroy);
    g_autofree char *id = name ? content_id(name, name) : NULL;
    reply(exchange, 201, name ? json_pack("{s:s, s:[s]}", "name", name, "slides", id) : NULL,
          error);
}

static void get_thumbnail(struct web_exchange *exchange) {
    const char *size = exchange_query(exchange, "size");
    bool is_large = g_strcmp0(size, "large") == 0;
    if (size && !is_large && !g_str_equal(size, "small")) {
        exchange_fail(exchange, 400, "bad_request", "\"size\" takes small or large.");
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_read(exchange, &error);
    const struct slide *slide = find_slide(exchange, slides, &error);
    g_autofree char *stamp = slide ? slide_stamp(slides, slide) : NULL;
    GBytes *png = slide ? thumbnail_get(exchange_site(exchange), slides, slide, stamp,
                                        is_large ? LARGE_SIDE : SMALL_SIDE, &error)
                        : NULL;
    if (png && g_strcmp0(exchange_query(exchange, "stamp"), stamp) == 0)
        exchange_add_header(exchange, "Cache-Control", "private, max-age=604800, immutable");
    reply_image(exchange, "image/png", png, error);
}

static void post_preview(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Slides) slides = open_to_read(exchange, &error);
    g_autoptr(Slides) changed = NULL;
    struct slide *slide = find_slide(exchange, slides, &error);
    if (slide && slides->folder->path) {
        if (edit_slide(slides, slide, exchange_json(exchange), &error))
            changed = slides_try(slides, &error);
        slide = find_slide(exchange, changed, &error);
    }
    const char *note = NULL;
    GBytes *gif = slide ? preview_moving(exchange_site(exchange), changed ? changed : slides, slide,
                                         &note, &error)
                        : NULL;
    if (gif && note)
        exchange_add_header(exchange, "X-Preview-Note", note);
    reply_image(exchange, "image/gif", gif, error);
}

static void get_limits(struct web_exchange *exchange) {
    exchange_reply_json(exchange, 200,
                        json_pack("{s:I, s:b}", "upload_bytes", (json_int_t)UPLOAD_MAX_BYTES,
                                  "office", office_check(NULL)));
}

#define PLAYLIST "/api/playlists/{id}"
#define SLIDE PLAYLIST "/slides/{slide}"

static const struct web_route routes[] = {
    {"GET", "/api/limits", ROLE_STAFF, .handle = get_limits},
    {"GET", "/api/playlists", ROLE_STAFF, .handle = get_playlists},
    {"GET", PLAYLIST, ROLE_STAFF, .handle = get_playlist},
    {"PUT", PLAYLIST "/order", ROLE_STAFF, .handle = put_order, .json_limit = MAX_ORDER_BYTES},
    {"POST", PLAYLIST "/slides", ROLE_STAFF, .handle = post_slide},
    {"POST", PLAYLIST "/undo", ROLE_STAFF, .handle = post_undo},
    {"PUT", PLAYLIST "/files/{name}", ROLE_STAFF, .handle = put_file, .begin = begin_file,
     .receive = receive_file},
    {"PATCH", SLIDE, ROLE_STAFF, .handle = patch_slide},
    {"DELETE", SLIDE, ROLE_STAFF, .handle = delete_slide},
    {"GET", SLIDE "/thumbnail", ROLE_STAFF, .handle = get_thumbnail},
    {"POST", SLIDE "/preview", ROLE_STAFF, .handle = post_preview},
    {0},
};

const struct web_part content_part = {routes, upkeep_start, upkeep_stop};
