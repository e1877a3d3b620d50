disk_needs = [show, libsystemd]
disk_lib = static_library(
  'disk',
  files('cache.c', 'disk.c', 'scanner.c', 'watcher.c', 'wire.c'),
  dependencies: disk_needs,
)
disk = declare_dependency(link_with: disk_lib, dependencies: disk_needs)

subdir('helper')
