#include "media/worker/svg/prepare.h"

#include "media/worker/svg/document.h"
#include "media/worker/svg/fonts.h"
#include "media/worker/svg/margin.h"
#include "media/worker/svg/pictures.h"
#include "media/worker/svg/placeholders.h"
#include "media/worker/svg/shapes.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/survey.h"
#include "media/worker/svg/text_places.h"
#include "media/worker/svg/tree.h"
#include "media/worker/svg/variables.h"
#include "media/worker/svg/warnings.h"

#include <stdio.h>

static void place_texts(xmlNode *root, const struct svg_sheet *sheet,
                        const struct load_context *context) {
    for (xmlNode *node = root; node; node = svg_next(root, node, !svg_is(node, "text"))) {
        if (svg_is(node, "text") && !svg_text_place(node, sheet))
            source_warn(context, "right-to-left text in several spans, or with its own spacing, "
                                 "may be out of order; " SVG_OUTLINES);
    }
}

static bool apply_styles(xmlNode *root, const struct source_request *request, bool checks_fonts,
                         struct prepared_svg *out, GError **error) {
    const struct load_context *context = request->context;
    struct svg_sheet *sheet = svg_sheet_read(root, request);
    g_autoptr(GPtrArray) styles = svg_styles_create(root, sheet);
    svg_resolve_values(root, styles, context);
    out->fonts = svg_fonts_read(root, sheet, request);
    bool installed = svg_fonts_install(out->fonts, error);
    if (installed) {
        if (checks_fonts)
            svg_warn_of_fonts(root, sheet, out->fonts, context);
        svg_warn_of_features(root, context);
        out->background = svg_background(root, context);
        svg_rewrite_shapes(root, context);
        place_texts(root, sheet, context);
        svg_fonts_remove(out->fonts);
    }
    svg_sheet_free(sheet);
    return installed;
}

/* Only `check` pays for a search of every file. Otherwise, what is found on the way is logged: the
 * daemon passes a worker's output on, and holds repeats back. */
static bool rewrite(xmlNode *root, const struct source_request *request, struct prepared_svg *out,
                    bool *changed, GError **error) {
    bool is_check = request->context->warnings != NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    struct load_context context = *request->context;
    struct source_request own = *request;
    context.warnings = is_check ? context.warnings : found;
    own.context = &context;
    if (!svg_prepare_pictures(root, &own, is_check, changed, error))
        return false;
    if (is_check || svg_needs_styles(root)) {
        *changed = true;
        if (!apply_styles(root, &own, is_check, out, error))
            return false;
    }
    for (guint i = 0; i < found->len; i++)
        (void)fprintf(stderr, "%s: %s\n", request->path, (const char *)found->pdata[i]);
    return true;
}

bool svg_prepare(int fd, const struct source_request *request, struct prepared_svg *out,
                 GError **error) {
    g_autoptr(GBytes) text = svg_read(fd, error);
    g_autoptr(xmlDoc) document = text ? svg_parse(text, error) : NULL;
    if (!document)
        return false;
    xmlNode *root = xmlDocGetRootElement(document);
    out->live_text = svg_fill_placeholders(root, &request->context->values);
    const char *encoding = document->encoding ? (const char *)document->encoding : "UTF-8";
    bool changed = out->live_text || document->intSubset ||
                   g_ascii_strcasecmp(encoding, "UTF-8") != 0 ||
                   *(const char *)g_bytes_get_data(text, NULL) != '<';
    if (!rewrite(root, request, out, &changed, error))
        return false;
    out->margin = svg_add_margin(root, request);
    out->document = changed || out->margin > 0 ? svg_write(document) : g_steal_pointer(&text);
    return true;
}
