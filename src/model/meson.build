model_tool = executable(
  'swelter-model',
  files('download.c', 'install.c', 'main.c'),
  dependencies: [media, dependency('libcurl', version: '>=7.87', include_type: 'system')],
  install: true,
  install_dir: worker_dir,
)
