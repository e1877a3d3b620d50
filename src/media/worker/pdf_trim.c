#include "media/worker/pdf_trim.h"

#include <glib.h>
#include <qpdf/qpdf-c.h>

/* In PDF's own space, where y grows upward. */
struct box {
    double left, bottom, right, top;
};

/* Shrinks `box` to the page's box of that name, if it has one. */
static bool clip_to(qpdf_data pdf, qpdf_oh page, const char *name, struct box *box) {
    qpdf_oh array = qpdf_oh_get_key(pdf, page, name);
    double at[4];
    if (!qpdf_oh_is_array(pdf, array))
        return false;
    for (int i = 0; i < 4; i++) {
        if (!qpdf_oh_get_value_as_number(pdf, qpdf_oh_get_array_item(pdf, array, i), &at[i]))
            return false;
    }
    *box = (struct box){MAX(box->left, MIN(at[0], at[2])), MAX(box->bottom, MIN(at[1], at[3])),
                        MIN(box->right, MAX(at[0], at[2])), MIN(box->top, MAX(at[1], at[3]))};
    return true;
}

static bool measure(qpdf_data pdf, int number, double margins[4]) {
    if (number >= qpdf_get_num_pages(pdf))
        return false;
    qpdf_oh page = qpdf_get_page_n(pdf, (size_t)number);
    struct box seen = {-G_MAXDOUBLE, -G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE};
    if (!qpdf_oh_has_key(pdf, page, "/TrimBox") ||
        qpdf_push_inherited_attributes_to_page(pdf) & QPDF_ERRORS ||
        !clip_to(pdf, page, "/MediaBox", &seen))
        return false;
    clip_to(pdf, page, "/CropBox", &seen);
    struct box trim = seen;
    clip_to(pdf, page, "/TrimBox", &trim);
    if (trim.right - trim.left < 1 || trim.top - trim.bottom < 1)
        return false;
    double width = seen.right - seen.left, height = seen.top - seen.bottom;
    double stored[] = {(trim.left - seen.left) / width, (seen.top - trim.top) / height,
                       (seen.right - trim.right) / width, (trim.bottom - seen.bottom) / height};
    int degrees = 0;
    qpdf_oh_get_value_as_int(pdf, qpdf_oh_get_key(pdf, page, "/Rotate"), &degrees);
    for (int side = 0; side < 4; side++)
        margins[(side + 4 + (degrees / 90 % 4)) % 4] = stored[side];
    return stored[0] + stored[1] + stored[2] + stored[3] > 0;
}

bool pdf_trim_find(const char *file, size_t size, int page, double margins[4]) {
    qpdf_data pdf = qpdf_init();
    qpdf_silence_errors(pdf);
    qpdf_set_suppress_warnings(pdf, QPDF_TRUE);
    bool found = !(qpdf_read_memory(pdf, "pdf", file, size, "") & QPDF_ERRORS) &&
                 measure(pdf, page, margins);
    /* It would complain of an error that nobody has asked for. */
    qpdf_get_error(pdf);
    qpdf_cleanup(&pdf);
    return found;
}
