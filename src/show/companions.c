#include "show/companions.h"

#include "base/text.h"
#include "show/files.h"

#include <string.h>

#define SIDECARS "aae xmp pp3 dop thm lrv lrf cpi bdm mpl moi modd moff ini db lnk"
#define UNFINISHED "tmp part partial crdownload opdownload download filepart swp !sync !qb"
#define LIBRARIES "photoslibrary photolibrary migratedphotolibrary aplibrary lrdata"
#define LIVE_CLIPS "mov mp4 mp"
#define RAW "dng cr2 cr3 crw nef nrw arw sr2 srf raf orf ori rw2 rwl pef srw x3f 3fr iiq gpr raw"

/* Google Takeout has x.jpg.json, or x.jpg.supplemental-metadata.json cut to any length. */
static bool is_export_record(const char *name) {
    if (!file_is_named(name, "json"))
        return false;
    g_autofree char *stem = file_stem(name), *shorter = file_stem(stem);
    return file_is_named_like_media(stem) || file_is_named_like_media(shorter);
}

bool file_is_junk(const char *name) {
    static const char *const names[] = {
        /* Synology, QNAP, Asustor, TerraMaster, Buffalo and Netgear */
        "#recycle", "#snapshot", "@eaDir", "@tmp", "@sharebin", "@SynologyDrive", "@Recycle",
        "@Recently-Snapshot", "@Transcode", "@__thumb", "trashbox", "Recycle Bin",
        /* Macs and their file servers */
        "__MACOSX", "Icon\r", "Network Trash Folder", "Temporary Items", "TheVolumeSettingsFolder",
        /* Windows, Linux, Android and Sony's cameras */
        "$RECYCLE.BIN", "RECYCLER", "System Volume Information", "FOUND.000", "lost+found",
        "LOST.DIR", "THMBNL"};
    static const char *const endings[] = {"~", "@SynoEAStream", "@SynoResource", "Zone.Identifier"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(name, endings[i]))
            return true;
    }
    return name[0] == '.' || name[0] == '~' || is_export_record(name) ||
           file_is_named(name, SIDECARS " " UNFINISHED " " LIBRARIES);
}

/* How sure it is that a phone saved a photograph. */
enum origin { ORIGIN_NONE, ORIGIN_ANY, ORIGIN_PHONE, ORIGIN_IPHONE };

struct companions {
    GHashTable *photos;           /* their origins, by name, stem and bare stem, in folded case */
    GRegex *numbered, *additions; /* NULL until there is a photograph */
};

/* Without what exporters add for a size, a copy, a codec, or a Pixel's pair of RAW and JPEG. */
static char *bare_stem(const struct companions *companions, const char *stem) {
    return g_regex_replace_literal(companions->additions, stem, -1, 0, "", 0, NULL);
}

static enum origin origin_of(const struct companions *companions, const char *key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(companions->photos, key));
}

static void add_photo(struct companions *companions, const char *given) {
    if (!companions->numbered) {
        companions->numbered = g_regex_new("(^|[^a-z])(img|mvimg|pxl)_e?\\d", 0, 0, NULL);
        companions->additions =
            g_regex_new("([_-]hevc.*|\\.raw-\\d.*|\\.(heic|jpg)| ?\\(\\d+\\)|(?<=\\d)_3|"
                        "[_-](h264|live|motion|original|medium|thumb))+$",
                        0, 0, NULL);
    }
    char *name = text_fold_case(given), *stem = file_stem(name);
    char *keys[] = {name, stem, bare_stem(companions, stem)};
    enum origin origin = ORIGIN_ANY + file_is_named(name, "heic heif") +
                         g_regex_match(companions->numbered, stem, 0, NULL);
    /* IMG_1 (1) may be from another phone than IMG_1. */
    enum origin origins[] = {origin, origin,
                             strchr(stem, '(') ? MIN(origin, ORIGIN_PHONE) : origin};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        enum origin most = MAX(origins[i], origin_of(companions, keys[i]));
        g_hash_table_insert(companions->photos, keys[i], GUINT_TO_POINTER(most));
    }
}

static bool may_be_companion(const char *name) {
    return file_is_named(name, RAW " " LIVE_CLIPS);
}

struct companions *companions_create(const GPtrArray *names) {
    struct companions *companions = g_new0(struct companions, 1);
    companions->photos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_others = false;
    for (guint i = 0; !has_others && i < names->len; i++)
        has_others = may_be_companion(names->pdata[i]);
    for (guint i = 0; has_others && i < names->len; i++) {
        if (file_is_named_like_photo(names->pdata[i]) && !file_map_kinds(names->pdata[i]))
            add_photo(companions, names->pdata[i]);
    }
    return companions;
}

void companions_destroy(struct companions *companions) {
    g_hash_table_unref(companions->photos);
    g_clear_pointer(&companions->numbered, g_regex_unref);
    g_clear_pointer(&companions->additions, g_regex_unref);
    g_free(companions);
}

enum companion companions_judge(const struct companions *companions, const char *name) {
    if (g_hash_table_size(companions->photos) == 0 || !may_be_companion(name))
        return COMPANION_NO;
    g_autofree char *folded = text_fold_case(name), *stem = file_stem(folded);
    g_autofree char *bare = bare_stem(companions, stem);
    enum origin origin = origin_of(companions, bare);
    /* A Pixel saves x.MP beside x.MP.jpg. */
    if (file_is_named(name, "mp"))
        return origin_of(companions, folded) ? COMPANION_YES : COMPANION_NO;
    if (file_is_named(name, RAW))
        return origin ? COMPANION_YES : COMPANION_NO;
    /* An iPhone gives a photograph and a video of its own different numbers. */
    if (origin == ORIGIN_IPHONE && !strchr(stem, '('))
        return COMPANION_YES;
    /* promo.mp4 beside promo.jpg is a slide of its own. */
    if (origin >= ORIGIN_PHONE || (origin && strstr(stem, "hevc")) ||
        (file_is_named(name, "mov") && origin_of(companions, stem)))
        return COMPANION_IF_SHORT;
    return COMPANION_NO;
}
