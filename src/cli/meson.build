swelter = executable(
  'swelter',
  files('film.c', 'main.c', 'options.c', 'render.c', 'render_job.c'),
  dependencies: [daemon],
  install: true,
)
