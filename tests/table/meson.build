test(
  'table/test_board',
  executable(
    'test_board',
    'test_board.c',
    objects: worker_parts[0].extract_objects(table_sources + ['canvas.c', 'source.c', 'text.c']),
    include_directories: test_includes,
    dependencies: [worker_needs, cmocka],
  ),
  env: test_env,
  suite: 'unit',
  timeout: 300,
)
