#include "web/content/office.h"

#include "base/process.h"
#include "media/confinement.h"
#include "web/content/background.h"

#include <stdlib.h>
#include <string.h>

#define HELPER_FOLDER "web/content"
#define HELPER "swelter-office"
#define SECONDS 120
/* LibreOffice's way to ask for a second start, once it has made its profile. */
#define START_AGAIN 81
#define SAVE_AS_PDF "Save the file as a PDF, and upload that"

/* The program behind the script, which would start further processes. */
static char *find_office(void) {
    g_autofree char *script = g_find_program_in_path("soffice");
    g_autofree char *real = script ? realpath(script, NULL) : NULL;
    g_autofree char *program = real ? g_strconcat(real, ".bin", NULL) : NULL;
    return program && access(program, X_OK) == 0 ? g_steal_pointer(&program) : NULL;
}

bool office_check(GError **error) {
    /* The kernel comes first, so that nobody installs LibreOffice for nothing. */
    const char *lacking = landlock_abi() == 0    ? "Landlock"
                          : kernel_has_seccomp() ? NULL
                                                 : "seccomp";
    if (lacking)
        return content_refuse(error, CONTENT_NEEDS_OFFICE,
                              SAVE_AS_PDF ". The box cannot run LibreOffice safely, because its "
                                          "Linux kernel has no %s.",
                              lacking);
    g_autofree char *program = find_office();
    if (!program || !process_is_installed(HELPER_FOLDER, HELPER))
        return content_refuse(error, CONTENT_NEEDS_OFFICE,
                              SAVE_AS_PDF "; or install libreoffice-impress-nogui and "
                                          "libreoffice-writer-nogui on the box.");
    return true;
}

static bool copy_into(struct draft *draft, int from, GError **error) {
    char piece[65536];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(from, piece, sizeof piece, at)) > 0; at += size) {
        if (!folder_has_room(draft->folder, (uint64_t)size))
            return content_refuse(error, CONTENT_NO_SPACE, "There is no room to convert the file.");
        if (!draft_append(draft, piece, (size_t)size, error))
            return false;
    }
    if (size != 0)
        return content_refuse_errno(error, "The file");
    return true;
}

struct conversion {
    int input;
    const char *name;
    struct draft *pdf;
};

static int run_office(const struct work_folder *work_folder, const char *input) {
    g_autofree char *helper = process_program_path(HELPER_FOLDER, HELPER);
    g_autofree char *program = find_office(), *whole = g_canonicalize_filename(helper, NULL);
    g_autofree char *folder = g_filename_to_uri(work_folder->path, NULL, NULL);
    g_autofree char *profile = g_strconcat("-env:UserInstallation=", folder, "/profile", NULL);
    g_autofree char *home = g_strconcat("HOME=", work_folder->path, NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", work_folder->path, NULL);
    const char *const environment[] = {home, temporary, "LANG=C.UTF-8", NULL};
    const char *const argv[] = {whole,          program, profile, "--headless", "--norestore",
                                "--convert-to", "pdf",   input,   NULL};
    int status = background_run_program(argv, environment, work_folder, SECONDS, NULL);
    return status == START_AGAIN
               ? background_run_program(argv, environment, work_folder, SECONDS, NULL)
               : status;
}

static bool convert(void *data, const struct work_folder *work_folder, GError **error) {
    const struct conversion *conversion = data;
    g_autofree char *input = g_strconcat("slides", strrchr(conversion->name, '.'), NULL);
    g_autoptr(Draft) copy = draft_create(work_folder->fd, error);
    if (!copy || !copy_into(copy, conversion->input, error) ||
        !draft_publish(copy, input, true, error))
        return false;
    int status = run_office(work_folder, input);
    g_auto(Descriptor) pdf =
        status == 0 ? folder_open_file(work_folder->fd, "slides.pdf", NULL) : -1;
    if (pdf < 0)
        return content_refuse(error, CONTENT_CANNOT_PLAY, "LibreOffice %s. " SAVE_AS_PDF ".",
                              status == PROGRAM_TIMED_OUT ? "took too long over it"
                                                          : "could not open it");
    return copy_into(conversion->pdf, pdf, error);
}

bool office_convert(const struct web_site *site, int input, const char *name, struct draft *pdf,
                    GError **error) {
    /* LibreOffice would take anything else for plain text, and make pages of it. */
    char head[5] = "";
    if (pread(input, head, 4, 0) < 4 ||
        !g_strv_contains((const char *const[]){"PK\3\4", "\xd0\xcf\x11\xe0", "{\\rt", NULL}, head))
        return content_refuse(error, CONTENT_CANNOT_PLAY,
                              "This is not the Office file that its name says. " SAVE_AS_PDF ".");
    return background_run(site, LANE_OFFICE, convert, &(struct conversion){input, name, pdf},
                          error);
}
