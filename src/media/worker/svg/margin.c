#include "media/worker/svg/margin.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/sheet.h"
#include "media/worker/svg/tree.h"

#include <math.h>
#include <string.h>

/* A smaller one would not be seen, and a larger one takes too long to draw. */
#define MIN_MARGIN 0.02
#define MAX_MARGIN 0.3

static const char *const box_names[] = {"x", "y", "width", "height"};

/* Design tools make a filter's region larger than its shape by the reach of the blur. */
static double margin_for(const xmlNode *blur, const double box[4]) {
    const xmlNode *filter = blur->parent;
    if (!svg_word_in(svg_get(filter, "filterUnits"), "userSpaceOnUse"))
        return 0;
    double blur_width = 2 * css_length(svg_get(blur, "stdDeviation"), NAN, NAN), margin = 0;
    for (int axis = 0; axis < 2; axis++) {
        double start = css_length(svg_get(filter, box_names[axis]), NAN, NAN) - box[axis];
        double end = start + css_length(svg_get(filter, box_names[2 + axis]), NAN, NAN);
        if (fmax(-start, end - box[2 + axis]) > blur_width * 1.1)
            margin = fmax(margin, blur_width / box[2 + axis]);
    }
    return margin;
}

static bool read_box(const xmlNode *root, double box[4]) {
    const char *text = svg_get(root, "viewBox");
    g_auto(GStrv) numbers = css_split(text ? text : "", CSS_SPACE ",");
    if (g_strv_length(numbers) != 4)
        return false;
    for (int i = 0; i < 4; i++)
        box[i] = css_length(numbers[i], NAN, NAN);
    double shape = css_length(svg_get(root, "width"), NAN, NAN) /
                   css_length(svg_get(root, "height"), NAN, NAN);
    return isfinite(box[0] + box[1]) && box[2] > 0 && box[3] > 0 &&
           (isnan(shape) || fabs((shape * box[3] / box[2]) - 1) < 0.001);
}

/* Whether a style sheet could tell that `inner` has come between the root and its children. */
static bool changes_styles(xmlNode *root, xmlNode *inner, const struct source_request *request) {
    struct svg_sheet *sheet = svg_sheet_read(root, request);
    g_autoptr(GPtrArray) matches = svg_sheet_match(sheet, xmlAddChild(root, inner));
    xmlUnlinkNode(inner);
    bool changes = matches->len > 0;
    for (guint i = 0; i < sheet->rules->len && !changes; i++) {
        const char *selector = ((struct svg_rule *)sheet->rules->pdata[i])->selector;
        changes =
            strchr(selector, '>') || g_regex_match_simple("[ ]svg\\b|\\bsvg[:[]", selector, 0, 0);
    }
    svg_sheet_free(sheet);
    return changes;
}

double svg_add_margin(xmlNode *root, const struct source_request *request) {
    double box[4], margin = 0;
    if (!root || !read_box(root, box))
        return 0;
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        if (svg_is(node, "feGaussianBlur"))
            margin = fmax(margin, margin_for(node, box));
    }
    if (margin < MIN_MARGIN)
        return 0;
    margin = fmin(margin, MAX_MARGIN);
    /* An inner viewport keeps the meaning of percentages. */
    xmlNode *inner = xmlNewDocNode(root->doc, root->ns, (const xmlChar *)"svg", NULL);
    for (int i = 0; i < 4; i++)
        svg_set_number(inner, box_names[i], box[i]);
    svg_set(inner, "viewBox", svg_get(root, "viewBox"));
    svg_set(inner, "style", "overflow:visible");
    if (changes_styles(root, inner, request)) {
        xmlFreeNode(inner);
        source_warn(request->context,
                    "a blur fades at the edges of the design; export the design as PNG");
        return 0;
    }
    while (root->children) {
        xmlNode *child = root->children;
        xmlUnlinkNode(child);
        xmlAddChild(inner, child);
    }
    xmlAddChild(root, inner);
    g_autofree char *grown =
        g_strdup_printf("%f %f %f %f", box[0] - (box[2] * margin), box[1] - (box[3] * margin),
                        box[2] * (1 + (2 * margin)), box[3] * (1 + (2 * margin)));
    svg_set(root, "viewBox", grown);
    return margin;
}
