#include "unit.h"

#include "base/image.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

static int make_file(const struct image *layout, int seals) {
    int fd = memfd_create("pixels", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    assert_int_equal(ftruncate(fd, (off_t)layout->size), 0);
    assert_int_equal(pwrite(fd, "a", 1, 0), 1);
    assert_int_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
    return fd;
}

/* The kernel's account of the image's mapping. */
static char *describe_mapping(const struct image *image) {
    g_autofree char *all = NULL;
    assert_true(g_file_get_contents("/proc/self/smaps", &all, NULL, NULL));
    g_autofree char *heading = g_strdup_printf("\n%08lx-", (unsigned long)image->mapping);
    const char *start = strstr(all, heading);
    const char *end = start ? strstr(start, "VmFlags") : NULL;
    return end ? g_strndup(start, (size_t)(end - start)) : g_strdup("");
}

static void a_sealed_file_is_mapped_privately_and_not_copied(void **state) {
    struct image image = image_layout(256, 256, 4, 0);
    int fd = make_file(&image, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW);
    assert_true(image_map(&image, fd, false));
    assert_int_equal(image.pixels[0], 'a');
    g_autofree char *mapping = describe_mapping(&image);
    assert_non_null(strstr(mapping, " r--p "));
    assert_true(g_regex_match_simple("\nRss: +[1-9]\\d\\d kB", mapping, 0, 0));
    assert_true(g_regex_match_simple("\nAnonymous: +0 kB", mapping, 0, 0));
    image_finish(&image);
    close(fd);
}

static void a_file_that_can_change_is_shared(void **state) {
    struct image reader = image_layout(256, 256, 4, 0), writer = reader;
    int fd = make_file(&reader, F_SEAL_SHRINK | F_SEAL_GROW);
    assert_true(image_map(&reader, fd, false));
    assert_true(image_map(&writer, fd, true));
    writer.pixels[0] = 'b';
    assert_int_equal(reader.pixels[0], 'b');
    g_autofree char *mapping = describe_mapping(&reader);
    assert_non_null(strstr(mapping, " r--s "));
    image_finish(&reader);
    image_finish(&writer);
    close(fd);
}

static void a_size_that_would_wrap_is_refused(void **state) {
    /* The first comes to 2^64 bytes, and the second to 2^32 bytes on a 32-bit system. */
    const struct image layouts[] = {
        image_layout(1 << 30, 1 << 30, 16, 0),
        image_layout(1 << 15, 1 << 15, sizeof(size_t) == 4 ? 4 : -4, 0),
        image_layout(INT_MAX, INT_MAX, 4, INT_MAX),
        image_layout(16, -1, 4, 0),
    };
    struct image small = image_layout(16, 16, 4, 0);
    int fd = make_file(&small, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        struct image image = layouts[i];
        assert_false(image_allocate(&image));
        assert_int_equal(errno, ENOMEM);
        assert_false(image_map(&image, fd, false));
        assert_null(image.pixels);
    }
    close(fd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sealed_file_is_mapped_privately_and_not_copied),
        cmocka_unit_test(a_file_that_can_change_is_shared),
        cmocka_unit_test(a_size_that_would_wrap_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
