/* Kills a commit before each of its steps in turn. */
#include "web/content/folder.h"
#include "web/manage/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmocka.h>

#define OLD "old,old,-,"
#define NEW "new,-,new,"

static int steps_left = -1;
static bool has_links = true;

static void step(void) {
    if (steps_left == 0)
        (void)raise(SIGKILL);
    steps_left--;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int renameat(int from, const char *name, int to, const char *new_name) {
    step();
    return (int)syscall(SYS_renameat2, from, name, to, new_name, 0);
}

int linkat(int from, const char *name, int to, const char *new_name, int flags) {
    step();
    errno = EPERM;
    return has_links ? (int)syscall(SYS_linkat, from, name, to, new_name, flags) : -1;
}

/* These would wait for other tests' writes, and a killed process loses none of its own. */
int syncfs(int fd) {
    step();
    return 0;
}

int fsync(int fd) {
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void put(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static char *read_files(void) {
    static const char *const paths[] = {"a/playlist.yaml", "a/gone", "b/sub/caf\xe9"};
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = NULL;
        g_string_append_printf(all, "%s,",
                               g_file_get_contents(paths[i], &text, NULL, NULL) ? text : "-");
    }
    return g_string_free(all, FALSE);
}

static void add(struct swap *swap, const char *folder, const char *relative) {
    g_auto(Descriptor) fd = swap_add(swap, folder, relative, NULL);
    draft_append(&(struct draft){.fd = fd}, "new", 3, NULL);
}

/* Whether it was killed. */
static bool commit(int steps, bool must_fail) {
    pid_t child = fork();
    if (child == 0) {
        steps_left = steps;
        struct swap *swap = swap_create("state");
        add(swap, "a", "playlist.yaml");
        add(swap, "b", "sub/caf\xe9");
        swap_remove(swap, "a", "gone", NULL);
        if (must_fail)
            add(swap, "b", "folder");
        bool is_done = swap_commit(swap, json_array(), NULL);
        swap_destroy(swap);
        _exit(is_done == must_fail);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

static void kill_at_each_step(bool must_fail) {
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    assert_int_equal(chdir(top), 0);
    int mixtures = 0;
    bool was_killed = true;
    for (int steps = 0; was_killed; steps++) {
        put("a/playlist.yaml", "old");
        put("a/gone", "old");
        put("b/folder/file", "");
        put("state/file", "");
        was_killed = commit(steps, must_fail);
        g_autofree char *left = read_files();
        assert_true(left[0] != '-');
        mixtures += !g_str_equal(left, OLD) && !g_str_equal(left, NEW);
        bool has_journal = folder_has(AT_FDCWD, "state/restore-files.json");
        assert_int_equal(swap_recover("state", NULL), !(has_journal && must_fail));
        g_autofree char *mended = read_files();
        assert_string_equal(mended, must_fail ? OLD : has_journal ? NEW : left);
        assert_true(g_str_equal(mended, OLD) || g_str_equal(mended, NEW));
        assert_false(folder_has(AT_FDCWD, "a/.swelter-restoring") ||
                     folder_has(AT_FDCWD, "b/.swelter-restoring"));
        /* A later start takes nothing away. */
        put("a/gone", "again");
        assert_true(swap_recover("state", NULL) && folder_has(AT_FDCWD, "a/gone"));
        folder_remove(AT_FDCWD, "a");
        folder_remove(AT_FDCWD, "b");
        folder_remove(AT_FDCWD, "state");
    }
    assert_true(mixtures > 0);
    assert_int_equal(chdir("/") + rmdir(top), 0);
}

static void a_killed_commit_ends_whole(void **state) {
    has_links = true;
    kill_at_each_step(false);
    kill_at_each_step(true);
}

static void so_it_does_on_a_disk_without_links(void **state) {
    has_links = false;
    kill_at_each_step(false);
    kill_at_each_step(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_commit_ends_whole),
        cmocka_unit_test(so_it_does_on_a_disk_without_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
