swelter = executable(
  'swelter',
  files(
    'check.c',
    'inspect.c',
    'main.c',
    'maps.c',
    'options.c',
    'recording.c',
    'render.c',
    'render_job.c',
    'schedule.c',
    'show_scope.c',
  ),
  dependencies: [daemon],
  install: true,
)
