disk_helper = executable(
  'swelter-disk',
  files('../wire.c', 'cache.c', 'list.c', 'main.c', 'mounts.c', 'write.c'),
  dependencies: [show],
  install: true,
  install_dir: worker_dir,
)
