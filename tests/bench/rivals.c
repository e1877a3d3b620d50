#include "bench/rivals.h"

#include "render/melt.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <cairo.h>
#include <glib.h>
#include <math.h>

static const char vertex_shader[] =
    "attribute vec2 corner; varying vec2 at;"
    "void main() { at = corner * 0.5 + 0.5; gl_Position = vec4(corner, 0.0, 1.0); }";

static const char wave_shader[] =
    "precision highp float; varying vec2 at; uniform sampler2D colour, maps; uniform vec3 state;"
    "void main() {"
    "    vec4 map = texture2D(maps, at);"
    "    vec2 shift = state.xy * map.r + vec2(0.003 * map.a * sin(100.0 * at.y + state.z), 0.0);"
    "    gl_FragColor = texture2D(colour, at + shift);"
    "}";

/* Parallax occlusion mapping. The ray goes from near to far, stops at the first surface, and is
 * interpolated between its last two steps. Depths are read unfiltered, which is the cheapest. */
static const char ray_shader[] =
    "precision highp float; varying vec2 at; uniform sampler2D colour, maps; uniform vec3 state;"
    "uniform float focus, stride;"
    "void main() {"
    "    vec2 start = at - state.xy * focus;"
    "    float depth = 1.0, gap = 0.0, last_gap = 1e6;"
    "    for (int i = 0; i < 64; i++) {"
    "        gap = depth - texture2D(maps, start + state.xy * depth).r;"
    "        if (gap <= 0.0) break;"
    "        last_gap = gap;"
    "        depth -= stride;"
    "    }"
    "    gl_FragColor = texture2D(colour, start + state.xy * (depth + stride * gap / (gap - "
    "last_gap)));"
    "}";

/* In pixels. A frame takes only as many steps as its own movement needs. */
#define RAY_STEP 2.0

static GLuint program;

static GLuint make_texture(GLenum unit, GLenum format, GLint filter, const struct image *size,
                           const void *pixels) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, size->width, size->height, 0, format,
                 GL_UNSIGNED_BYTE, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static bool make_context(void) {
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    g_setenv("LP_NUM_THREADS", "0", TRUE);
    EGLDisplay display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL))
        return false;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                          (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static bool shader_start(const struct artwork *artwork, const char *fragment_shader,
                         const struct image *screen) {
    const char *sources[] = {vertex_shader, fragment_shader};
    static const GLfloat corners[] = {-1, -1, 3, -1, -1, 3};
    const struct image *colour = &artwork->colour;
    if (!make_context())
        return false;
    program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &sources[i], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    uint8_t *maps = g_malloc_n((size_t)colour->width * colour->height, 2);
    for (int i = 0; i < colour->width * colour->height; i++) {
        maps[2 * i] = *image_at(&artwork->depth, i % colour->width, i / colour->width);
        maps[(2 * i) + 1] = *image_at(&artwork->haze, i % colour->width, i / colour->width);
    }
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH_EXT, (GLint)(colour->stride / 4));
    make_texture(GL_TEXTURE0, GL_RGBA, GL_LINEAR, colour, colour->pixels);
    glPixelStorei(GL_UNPACK_ROW_LENGTH_EXT, 0);
    make_texture(GL_TEXTURE1, GL_LUMINANCE_ALPHA, GL_NEAREST, colour, maps);
    g_free(maps);
    glUniform1i(glGetUniformLocation(program, "maps"), 1);
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           make_texture(GL_TEXTURE2, GL_RGBA, GL_NEAREST, screen, NULL), 0);
    glViewport(0, 0, screen->width, screen->height);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
    glEnableVertexAttribArray(0);
    return glGetError() == GL_NO_ERROR;
}

static void shader_draw(const struct scene *scene) {
    const struct parallax *parallax = &scene->layers->slide.effects.parallax;
    double x = parallax->strength * (scene->pointer_x - 0.5);
    double y = parallax->strength * (scene->pointer_y - 0.5);
    double steps = ceil(hypot(x * scene->view.width, y * scene->view.height) / RAY_STEP);
    glUniform3f(glGetUniformLocation(program, "state"), (float)x, (float)y,
                (float)(1.8 * usec_to_seconds(scene->time)));
    /* The wave has neither, and GL ignores them then. */
    glUniform1f(glGetUniformLocation(program, "focus"), (float)parallax->focus);
    glUniform1f(glGetUniformLocation(program, "stride"), (float)(1 / MAX(1, steps)));
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
}

static cairo_surface_t *surface_of(const struct image *image) {
    return cairo_image_surface_create_for_data(image->pixels, CAIRO_FORMAT_RGB24, image->width,
                                               image->height, (int)image->stride);
}

static void cairo_melt(const struct scene *scene, const struct image *out) {
    cairo_surface_t *surfaces[] = {surface_of(out),
                                   surface_of(&scene->layers->slide.picture->colour),
                                   surface_of(&scene->layers->old.picture->colour)};
    const struct transition_plan *plan = scene->layers->transition;
    struct melt_pose pose =
        melt_pose(plan, transition_progress(plan, scene->time), scene->view.tile);
    cairo_t *cairo = cairo_create(surfaces[0]);
    cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
    cairo_set_source_surface(cairo, surfaces[1], 0, 0);
    cairo_rectangle(cairo, 0, 0, out->width, pose.max_shift);
    cairo_fill(cairo);
    for (const struct melt_column *column = pose.columns; column < pose.columns + pose.count;
         column++) {
        cairo_set_source_surface(cairo, surfaces[2], 0, column->shift);
        cairo_rectangle(cairo, column->start, column->shift, column->width,
                        out->height - column->shift);
        cairo_fill(cairo);
    }
    cairo_destroy(cairo);
    for (int i = 0; i < 3; i++)
        cairo_surface_destroy(surfaces[i]);
    g_free(pose.columns);
}

bool rival_start(const struct bench *bench) {
    return bench->scenario->drawer != LLVMPIPE ||
           shader_start(bench->artwork, bench->scenario->layers ? ray_shader : wave_shader,
                        bench->buffers);
}

void rival_draw(const struct bench *bench, const struct image *out) {
    if (bench->scenario->drawer == LLVMPIPE)
        shader_draw(&bench->scene);
    else
        cairo_melt(&bench->scene, out);
}

void rival_read(const struct bench *bench, const struct image *out) {
    if (bench->scenario->drawer == LLVMPIPE)
        glReadPixels(0, 0, out->width, out->height, GL_RGBA, GL_UNSIGNED_BYTE, out->pixels);
}
