#include "show/companions.h"

#include "base/text.h"
#include "show/files.h"

#include <string.h>

#define SIDECARS "aae xmp pp3 dop thm lrv lrf cpi bdm mpl moi modd moff ini db lnk"
#define UNFINISHED "tmp part partial crdownload opdownload download filepart swp !sync !qb"
#define LIBRARIES "photoslibrary lrdata"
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

/* Each is known as x and as x.heic, and leads to whether only a phone can have named it. */
GHashTable *companions_index(const GPtrArray *names) {
    GHashTable *photos = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) numbered = g_regex_new("(^|[^a-z])(img|mvimg|pxl)_e?\\d", 0, 0, NULL);
    for (guint i = 0; i < names->len; i++) {
        if (!file_is_named_like_photo(names->pdata[i]) || file_map_kinds(names->pdata[i]))
            continue;
        char *name = text_fold_case(names->pdata[i]), *stem = file_stem(name);
        bool is_from_phone = file_is_named(name, "heic heif") ||
                             g_hash_table_lookup(photos, stem) ||
                             g_regex_match(numbered, stem, 0, NULL);
        g_hash_table_insert(photos, stem, GINT_TO_POINTER(is_from_phone));
        g_hash_table_insert(photos, name, GINT_TO_POINTER(true));
    }
    return photos;
}

/* What exporters add to the name of a Live Photo's clip. */
static bool is_marked_live(GHashTable *photos, const char *stem) {
    static const char *const marks[] = {"hevc", "h264", "live", "motion", "original", NULL};
    const char *mark = stem + strlen(stem);
    while (mark > stem && !strchr("_-. ", mark[-1]))
        mark--;
    if (mark == stem)
        return false;
    g_autofree char *before = g_strndup(stem, (size_t)(mark - stem) - 1);
    /* iCloud's shared albums make IMG_1_3.mov. */
    return (g_strv_contains(marks, mark) || g_str_has_suffix(stem, "_3")) &&
           g_hash_table_lookup(photos, before);
}

bool companions_has(GHashTable *photos, const char *name) {
    bool is_raw = file_is_named(name, RAW);
    if (!is_raw && !file_is_named(name, "mov mp4 mp"))
        return false;
    g_autofree char *folded = text_fold_case(name), *stem = file_stem(folded);
    if (is_raw)
        return g_hash_table_contains(photos, stem);
    /* A Pixel saves x.MP beside x.MP.jpg. */
    if (file_is_named(name, "mp"))
        return g_hash_table_contains(photos, folded);
    /* promo.mp4 beside promo.jpg is a slide of its own. */
    return g_hash_table_lookup(photos, stem) || is_marked_live(photos, stem) ||
           (file_is_named(name, "mov") && g_hash_table_contains(photos, stem));
}
