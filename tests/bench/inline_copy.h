/* For the fixtures under arm.py: they copy pixel by pixel, which in the C library would be traced.
 */
#pragma once

#include <string.h>

static inline void copy_inline(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
}

#define memcpy copy_inline
