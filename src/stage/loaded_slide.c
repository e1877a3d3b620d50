#include "stage/loaded_slide.h"

#include "render/plain_card.h"

#include <string.h>

#define PLAIN_ALERT 0xb3121b
#define PLAIN_CARD 0x1c1f26
#define USUAL_PAGE (10 * USEC_PER_SEC)

void part_set_text(struct part *part, char *source, const struct placeholder_values *values) {
    g_free(part->source);
    g_free(part->shown);
    part->source = source;
    part->shown = source ? placeholder_expand(source, values) : NULL;
}

static void part_finish(struct part *part) {
    part_set_text(part, NULL, NULL);
    failure_clear(&part->failure);
}

struct part *loaded_slide_part(struct loaded_slide *loaded, size_t index) {
    return index < loaded->overlay_count ? &loaded->overlays[index].part : &loaded->picture_part;
}

bool loaded_slide_has_new_parts(const struct loaded_slide *loaded) {
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        if (loaded->overlays[i].part.is_new)
            return true;
    }
    return false;
}

static usec page_duration(const struct loaded_slide *loaded, size_t index) {
    const struct entry *entry = loaded->key.entry;
    usec own = loaded->key.overlays->items[index].table->duration;
    return own ? own : entry ? entry->spec->duration : USUAL_PAGE;
}

struct page_clock loaded_slide_page_clock(const struct loaded_slide *loaded, size_t index,
                                          usec now) {
    usec count = MAX(1, loaded->overlays[index].pages.count),
         duration = page_duration(loaded, index);
    if (loaded->fixed_length != USEC_NEVER)
        duration = MIN(duration, (loaded->fixed_length + count - 1) / count);
    return (struct page_clock){loaded->turns_pages ? now - loaded->began : 0, duration,
                               loaded->pages_end};
}

usec loaded_slide_pages_length(const struct loaded_slide *loaded, const struct moment *moment) {
    usec length = 0;
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        int count = loaded->overlays[i].pages.count;
        if (count > 1 && moment_is_in(moment, loaded->key.overlays->items[i].when))
            length = MAX(length, count * page_duration(loaded, i));
    }
    return length;
}

void loaded_slide_keep_overlays(struct loaded_slide *loaded, struct loaded_slide *earlier) {
    if (!earlier || !view_equal(&loaded->key.view, &earlier->key.view))
        return;
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        struct loaded_overlay *item = &loaded->overlays[i];
        if (!item->part.failure.message || !failure_is_passing(&item->part.failure))
            continue;
        for (size_t k = 0;
             !item->sprite.image.pixels && item->pages.count == 0 && k < earlier->overlay_count;
             k++) {
            if (!load_key_same_overlay(&loaded->key.overlays->items[i],
                                       &earlier->key.overlays->items[k]))
                continue;
            item->sprite = earlier->overlays[k].sprite;
            item->pages = earlier->overlays[k].pages;
            earlier->overlays[k].sprite = (struct sprite){0};
            earlier->overlays[k].pages = (struct table_pages){0};
        }
    }
}

void loaded_slide_retry_parts(struct loaded_slide *loaded) {
    for (size_t i = 0; loaded && i <= loaded->overlay_count; i++)
        failure_retry_now(&loaded_slide_part(loaded, i)->failure);
}

static bool load_slide(struct loaded_slide *loaded, struct worker *worker,
                       const struct placeholder_values *values, GError **error) {
    struct picture_request request = load_key_picture(&loaded->key, values);
    struct picture_info info = {0};
    if (!load_picture(worker, &request, &loaded->picture, &info, error))
        return false;
    part_set_text(&loaded->picture_part, info.live_text, values);
    loaded->photo = info.photo;
    loaded->lacks_depth = info.lacks_depth;
    loaded->motion = info.motion;
    loaded->clip_length = info.length;
    loaded->copy_use = info.copy_use;
    loaded->copy_name = info.copy_name;
    /* A wall's tile may show nothing but the bars. A heavy clip would leave no time to copy it. */
    if (info.motion == MOTION_STILL || !loaded->picture.colour.pixels ||
        info.copy_use == COPY_LACKING)
        return true;
    if (info.copy_use != COPY_USED)
        request.copy = COPY_NEVER;
    /* Every clip loops, since a pause or a lone slide may outlast it; `clip_end` stops it. */
    loaded->clip = clip_open(worker, &request, &loaded->picture, error);
    if (!loaded->clip)
        return false;
    bool is_tested = loaded->key.clip_test_time > 0;
    if (is_tested)
        clip_wait(loaded->clip, worker, loaded->key.clip_test_time);
    if (is_tested || loaded->key.clip_time > 0)
        clip_wait(loaded->clip, worker, MAX(0, loaded->key.clip_time));
    const char *why = is_tested ? clip_failure(loaded->clip) : NULL;
    if (why)
        return refuse_as(error, clip_failure_kind(loaded->clip), "%s", why);
    return true;
}

static bool load_first_page(struct loaded_slide *loaded, size_t index, struct worker *worker,
                            const struct load_context *context, GError **error) {
    const struct overlay_spec *overlay = &loaded->key.overlays->items[index];
    struct loaded_overlay *item = &loaded->overlays[index];
    struct table_page *page = item->pages.slots;
    if (!load_table(worker, context, overlay, 0, &page->sprite, &item->pages.count, error)) {
        g_prefix_error(error, "%s: ", overlay->source);
        return false;
    }
    page->signature = table_signature(overlay->table, &context->values);
    item->sprite.box = page->sprite.box;
    return true;
}

static bool load_overlay(struct loaded_slide *loaded, size_t index, struct worker *worker,
                         const struct placeholder_values *values, GError **error) {
    const struct overlay_spec *overlay = &loaded->key.overlays->items[index];
    struct loaded_overlay *item = &loaded->overlays[index];
    struct load_context context = load_key_overlay(&loaded->key, overlay, values);
    if (overlay->table)
        return load_first_page(loaded, index, worker, &context, error);
    g_autoptr(GError) fault = NULL;
    char *source = NULL;
    if (load_sprite(worker, &context, overlay, &item->sprite, &source, &fault)) {
        part_set_text(&item->part, source, values);
        return true;
    }
    /* A menu without its prices is worse than no menu. */
    if (overlay_has_file(overlay))
        return refuse_as(error, error_kind_of(fault), "%s: %s", overlay->source, fault->message);
    if (error_kind_of(fault) != ERROR_LASTING)
        return refuse_as(error, error_kind_of(fault), "%s", fault->message);
    /* Only another value can do better, such as one that fits in a QR code. */
    part_set_text(&item->part, g_strdup(overlay->source), values);
    item->part.failure =
        (struct failure){.message = g_strdup(fault->message), .retry_at = USEC_NEVER};
    return true;
}

static void add_overlays(struct loaded_slide *loaded) {
    loaded->overlay_count = loaded->key.overlays->count;
    loaded->overlays = g_new0(struct loaded_overlay, loaded->overlay_count);
}

struct loaded_slide *loaded_slide_empty(const struct load_key *key) {
    struct loaded_slide *loaded = g_new0(struct loaded_slide, 1);
    loaded->references = 1;
    loaded->clip_end = loaded->pages_end = loaded->fixed_length = USEC_NEVER;
    loaded->key = load_key_copy(key);
    return loaded;
}

struct loaded_slide *loaded_slide_load(struct worker *worker, const struct load_key *key,
                                       const struct placeholder_values *values) {
    struct loaded_slide *loaded = loaded_slide_empty(key);
    const struct card_text *card = &key->card;
    if (card->title) {
        struct load_context context = {.view = key->view, .region = key->drawn};
        load_card(worker, &context, card, &loaded->picture, &loaded->error);
        return loaded;
    }
    add_overlays(loaded);
    bool going = load_slide(loaded, worker, values, &loaded->error);
    struct placeholder_values own = *values;
    own.photo = &loaded->photo;
    for (size_t i = 0; going && i < loaded->overlay_count; i++)
        going = load_overlay(loaded, i, worker, &own, &loaded->error);
    return loaded;
}

struct loaded_slide *loaded_slide_placeholder(const struct load_key *key, const int *counts) {
    struct loaded_slide *loaded = loaded_slide_empty(key);
    loaded->is_placeholder = true;
    add_overlays(loaded);
    for (size_t i = 0; i < loaded->overlay_count; i++)
        loaded->overlays[i].pages.count = counts[i];
    return loaded;
}

struct loaded_slide *loaded_slide_failed(const struct load_key *key, const char *why) {
    struct loaded_slide *loaded = loaded_slide_empty(key);
    loaded->error = g_error_new_literal(SWELTER_ERROR, ERROR_PASSING, why);
    return loaded;
}

struct loaded_slide *loaded_slide_plain_card(const struct load_key *key) {
    struct loaded_slide *loaded = loaded_slide_empty(key);
    const struct card_text *card = &key->card;
    uint32_t background = card->style == CARD_ALERT ? PLAIN_ALERT : PLAIN_CARD;
    if (!plain_card_draw(&key->view, key->drawn, background, card->title, card->body,
                         &loaded->picture))
        loaded->picture.background = background;
    return loaded;
}

struct loaded_slide *loaded_slide_of_new_overlays(const struct load_key *key) {
    struct loaded_slide *loaded = loaded_slide_empty(key);
    add_overlays(loaded);
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        const struct overlay_spec *overlay = &key->overlays->items[i];
        loaded->overlays[i].part =
            (struct part){.source = !overlay_has_text(overlay) || !strstr(overlay->source, "${")
                                        ? NULL
                                        : g_strdup(overlay->source),
                          .is_new = true};
    }
    return loaded;
}

struct loaded_slide *loaded_slide_from_still(struct picture *still, const struct view *view) {
    struct loaded_slide *loaded = loaded_slide_empty(&(struct load_key){.view = *view});
    loaded->picture = *still;
    *still = (struct picture){0};
    return loaded;
}

struct loaded_slide *loaded_slide_ref(struct loaded_slide *loaded) {
    loaded->references++;
    return loaded;
}

void loaded_slide_unref(struct loaded_slide *loaded) {
    if (!loaded || --loaded->references > 0)
        return;
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        sprite_finish(&loaded->overlays[i].sprite);
        table_pages_finish(&loaded->overlays[i].pages);
        part_finish(&loaded->overlays[i].part);
    }
    g_free(loaded->overlays);
    clip_destroy(loaded->clip);
    g_free(loaded->copy_name);
    picture_finish(&loaded->picture);
    photo_finish(&loaded->photo);
    part_finish(&loaded->picture_part);
    load_key_finish(&loaded->key);
    g_clear_error(&loaded->error);
    g_free(loaded);
}

bool loaded_slide_fills(struct loaded_slide *loaded, const struct load_key *key) {
    if (!loaded || !load_key_equal(&loaded->key, key))
        return false;
    load_key_renew(&loaded->key, key);
    return true;
}

bool loaded_slide_fits(const struct loaded_slide *loaded, const struct view *view) {
    return loaded && view_equal(&loaded->key.view, view);
}

uint64_t showing_next_serial(void) {
    static uint64_t serials;
    return ++serials;
}

struct stage_showing showing_of(uint64_t serial, const struct loaded_slide *loaded,
                                const char *zone) {
    const struct entry *entry = loaded ? loaded->key.entry : NULL;
    return (struct stage_showing){.serial = serial,
                                  .name = entry ? entry->name : NULL,
                                  .file = entry ? entry->path : NULL,
                                  .label = entry ? entry->spec->label : NULL,
                                  .zone = zone};
}
