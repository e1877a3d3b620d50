swelter = executable(
  'swelter',
  files('check.c', 'recording.c', 'inspect.c', 'main.c', 'options.c', 'render.c', 'render_job.c'),
  dependencies: [daemon],
  install: true,
)
