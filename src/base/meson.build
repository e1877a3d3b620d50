base_lib = static_library(
  'base',
  files(
    'camera.c',
    'clock.c',
    'duration.c',
    'failure.c',
    'image.c',
    'log.c',
    'picture.c',
    'placeholder.c',
    'problem.c',
    'process.c',
    'progress.c',
    'random.c',
    'rect.c',
    'text.c',
    'view.c',
  ),
  include_directories: includes,
  dependencies: [glib, libm, threads],
)
base = declare_dependency(
  link_with: base_lib,
  include_directories: includes,
  dependencies: [glib, libm, threads],
)
