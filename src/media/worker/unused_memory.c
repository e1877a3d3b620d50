#include "media/worker/unused_memory.h"

#include <link.h>
#include <malloc.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

static void *address_of(const struct dl_phdr_info *library, uintptr_t offset) {
    return (void *)(library->dlpi_addr + offset); // NOLINT(performance-no-int-to-ptr)
}

/* Such code differs from its file, and dropping it would undo the linker's work. */
static bool has_patched_code(const struct dl_phdr_info *library) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = address_of(library, library->dlpi_phdr[i].p_vaddr);
             entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_TEXTREL ||
                (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_TEXTREL))
                return true;
        }
    }
    return false;
}

static int drop_read_only_pages(struct dl_phdr_info *library, size_t size, void *data) {
    if (has_patched_code(library))
        return 0;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = (segment->p_vaddr + page - 1) / page * page;
        uintptr_t end = (segment->p_vaddr + segment->p_filesz) / page * page;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && start < end)
            madvise(address_of(library, start), end - start, MADV_DONTNEED);
    }
    return 0;
}

void unused_memory_release(void) {
    malloc_trim(0);
    dl_iterate_phdr(drop_read_only_pages, NULL);
}
