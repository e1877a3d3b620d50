#include "media/worker/svg/fonts.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/links.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/tree.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>
#include <freetype/tttables.h>
#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_FONTS 128
#define MAX_FONT_BYTES ((size_t)64 << 20)

struct font {
    char *family, *private_family;
    GBytes *bytes;
    double weights[2];
    int slant;
    int fd; /* while it is installed */
};

static void free_font(void *data) {
    struct font *font = data;
    g_free(font->family);
    g_free(font->private_family);
    g_bytes_unref(font->bytes);
    g_free(font);
}

/* FreeType unpacks WOFF and WOFF2, which Pango cannot read. Table 0 is the whole font. */
static GBytes *unpack(GBytes *packed) {
    FT_Library library = NULL;
    FT_Face face = NULL;
    FT_ULong size = 0;
    GBytes *plain = NULL;
    if (FT_Init_FreeType(&library) != 0)
        return NULL;
    if (FT_New_Memory_Face(library, g_bytes_get_data(packed, NULL),
                           (FT_Long)g_bytes_get_size(packed), 0, &face) == 0 &&
        FT_Load_Sfnt_Table(face, 0, 0, NULL, &size) == 0 && size < MAX_FONT_BYTES) {
        g_autofree FT_Byte *bytes = g_malloc(size);
        if (FT_Load_Sfnt_Table(face, 0, 0, bytes, &size) == 0)
            plain = g_bytes_new_take(g_steal_pointer(&bytes), size);
    }
    FT_Done_FreeType(library);
    return plain;
}

/* The first source that can be used. One that is local() or on the web counts as installed. */
static GBytes *read_source(const char *sources, const char *sheet, const char *family,
                           const struct source_request *request) {
    g_auto(GStrv) list = css_split(sources, ",");
    const char *fault = NULL;
    for (char **source = list; *source; source++) {
        g_autofree char *written = css_url(*source);
        g_autofree char *link = written ? svg_link_join(sheet, written) : NULL;
        if (!link || g_str_has_prefix(link, "http:") || g_str_has_prefix(link, "https:"))
            continue;
        g_autoptr(GBytes) packed = svg_link_read(link, request->path, MAX_FONT_BYTES, &fault);
        GBytes *plain = packed ? unpack(packed) : NULL;
        if (plain)
            return plain;
        if (packed)
            fault = "is not a whole TTF, OTF, WOFF or WOFF2 file of under 64 MiB";
    }
    if (fault)
        source_warn(request->context, "the file of the font \"%.200s\" %s", family, fault);
    return NULL;
}

static struct font *read_font(const struct svg_font_face *rule,
                              const struct source_request *request) {
    const GPtrArray *face = rule->declarations;
    const char *name = css_lookup(face, "font-family"), *sources = css_lookup(face, "src");
    const char *weight = css_lookup(face, "font-weight"), *style = css_lookup(face, "font-style");
    g_autofree char *family = name ? css_unquote(name) : NULL;
    GBytes *bytes = family && sources ? read_source(sources, rule->sheet, family, request) : NULL;
    if (!bytes)
        return NULL;
    char *rest = NULL;
    double lightest = g_ascii_strtod(weight ? weight : "", &rest);
    double heaviest = g_ascii_strtod(rest, NULL);
    if (!(lightest >= 1 && lightest <= 1000))
        lightest = svg_word_in(weight, "bold") ? 700 : 400;
    g_autofree char *lower = g_utf8_casefold(family, -1);
    struct font *font = g_new(struct font, 1);
    *font = (struct font){
        .family = g_steal_pointer(&family),
        .private_family = g_strdup_printf("embedded-%08x", g_str_hash(lower)),
        .bytes = bytes,
        .weights = {lightest, heaviest > lightest && heaviest <= 1000 ? heaviest : lightest},
        .slant = svg_style_is_neutral(style) ? FC_SLANT_ROMAN : FC_SLANT_ITALIC,
        .fd = -1};
    return font;
}

static const struct font *find(const GPtrArray *fonts, const char *family) {
    for (guint i = 0; i < fonts->len; i++) {
        const struct font *font = fonts->pdata[i];
        if (g_ascii_strcasecmp(font->family, family) == 0 ||
            g_str_equal(font->private_family, family))
            return font;
    }
    return NULL;
}

bool svg_fonts_have(const GPtrArray *fonts, const char *family) {
    return find(fonts, family) != NULL;
}

static void rename_families(xmlNode *node, const GPtrArray *fonts) {
    const char *value = svg_style_own(node, "font-family");
    g_auto(GStrv) families = css_split(value ? value : "", ",");
    bool renamed = false;
    for (char **family = families; *family; family++) {
        g_autofree char *name = css_unquote(*family);
        const struct font *font = find(fonts, name);
        if (!font)
            continue;
        /* A font is often cut down to the letters in use, and live text may need others. */
        g_autofree char *own = *family;
        *family = g_strdup_printf("%s,%s%s%s", font->private_family, strpbrk(own, "'\"") ? "" : "'",
                                  own, strpbrk(own, "'\"") ? "" : "'");
        renamed = true;
    }
    g_autofree char *list = g_strjoinv(",", families);
    if (renamed)
        svg_style_set(node, "font-family", list);
}

GPtrArray *svg_fonts_read(xmlNode *root, const struct svg_sheet *sheet,
                          const struct source_request *request) {
    GPtrArray *fonts = g_ptr_array_new_with_free_func(free_font);
    /* Of two that are alike, the later one is used, and fontconfig takes the first. */
    for (guint i = sheet->font_faces->len; i > 0; i--) {
        if (fonts->len == MAX_FONTS) {
            source_warn(request->context, "only the last %d embedded fonts are used", MAX_FONTS);
            break;
        }
        struct font *font = read_font(sheet->font_faces->pdata[i - 1], request);
        if (font)
            g_ptr_array_add(fonts, font);
    }
    for (xmlNode *node = root; node && fonts->len > 0; node = svg_next_element(root, node))
        rename_families(node, fonts);
    return fonts;
}

/* cairo remembers a font by its path, and descriptors are used again. So the path spells out a
 * hash of the font, in steps that lead nowhere. */
static char *path_of(const struct font *font) {
    GString *path = g_string_new("/proc/self/fd/");
    guint hash = g_bytes_hash(font->bytes);
    for (int bit = 0; bit < 32; bit++)
        g_string_append(path, hash >> bit & 1 ? "./" : "/");
    g_string_append_printf(path, "%d", font->fd);
    return g_string_free(path, FALSE);
}

/* What CSS says of a font counts, and not what the font says of itself. */
static void describe(FcPattern *pattern, const struct font *font, bool is_variable) {
    static const char *const own[] = {FC_FAMILY, FC_FAMILYLANG, FC_FULLNAME,   FC_FULLNAMELANG,
                                      FC_LANG,   FC_SLANT,      FC_FONTVERSION};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        FcPatternDel(pattern, own[i]);
    FcPatternAddString(pattern, FC_FAMILY, (const FcChar8 *)font->private_family);
    FcPatternAddInteger(pattern, FC_SLANT, font->slant);
    if (is_variable)
        return;
    FcRange *weights = FcRangeCreateDouble(FcWeightFromOpenTypeDouble(font->weights[0]),
                                           FcWeightFromOpenTypeDouble(font->weights[1]));
    FcPatternDel(pattern, FC_WEIGHT);
    if (font->weights[0] < font->weights[1])
        FcPatternAddRange(pattern, FC_WEIGHT, weights);
    else
        FcPatternAddDouble(pattern, FC_WEIGHT, FcWeightFromOpenTypeDouble(font->weights[0]));
    FcRangeDestroy(weights);
}

static bool install(struct font *font) {
    size_t size = 0;
    const void *bytes = g_bytes_get_data(font->bytes, &size);
    font->fd = memfd_create("swelter-font", MFD_CLOEXEC);
    if (font->fd < 0 || write(font->fd, bytes, size) != (ssize_t)size)
        return false;
    g_autofree char *path = path_of(font);
    const FcFontSet *set = FcConfigGetFonts(NULL, FcSetApplication);
    int first = set ? set->nfont : 0;
    FcConfigAppFontAddFile(NULL, (const FcChar8 *)path);
    set = FcConfigGetFonts(NULL, FcSetApplication);
    /* A variable font is listed once for each of its styles. */
    for (int i = first; set && i < set->nfont; i++)
        describe(set->fonts[i], font, set->nfont > first + 1);
    return true;
}

static void tell_pango(void) {
    pango_fc_font_map_config_changed((PangoFcFontMap *)pango_cairo_font_map_get_default());
}

bool svg_fonts_install(GPtrArray *fonts, GError **error) {
    if (!fonts || fonts->len == 0)
        return true;
    for (guint i = 0; i < fonts->len; i++) {
        if (!install(fonts->pdata[i])) {
            g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot load its fonts: %s",
                        g_strerror(errno));
            svg_fonts_remove(fonts);
            return false;
        }
    }
    tell_pango();
    return true;
}

void svg_fonts_remove(GPtrArray *fonts) {
    if (!fonts || fonts->len == 0)
        return;
    FcConfigAppFontClear(NULL);
    tell_pango();
    for (guint i = 0; i < fonts->len; i++) {
        struct font *font = fonts->pdata[i];
        if (font->fd >= 0)
            close(g_steal_fd(&font->fd));
    }
}
