test(
  'web/test_content',
  executable('test_content', 'test_content.c', include_directories: test_includes, dependencies: [web, stage, cmocka]),
  env: test_env,
  suite: 'unit',
)
