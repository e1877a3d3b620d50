media_lib = static_library(
  'media',
  files('call.c', 'clip.c', 'confinement.c', 'encode.c', 'load.c', 'message.c', 'wire.c', 'worker.c'),
  dependencies: [show],
)
media = declare_dependency(link_with: media_lib, dependencies: [show])

subdir('worker')
