media_lib = static_library(
  'media',
  files(
    'call.c',
    'clip.c',
    'clip_copy.c',
    'confinement.c',
    'depth_map.c',
    'encode.c',
    'load.c',
    'message.c',
    'model_files.c',
    'visibility.c',
    'wire.c',
    'worker.c',
  ),
  dependencies: [show],
)
media = declare_dependency(link_with: media_lib, dependencies: [show])

subdir('worker')
subdir('estimator')
