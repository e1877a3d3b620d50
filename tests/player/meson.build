test(
  'player',
  executable(
    'test_player',
    'test_player.c',
    include_directories: test_includes,
    dependencies: [player, cmocka],
  ),
  env: test_env,
  suite: 'unit',
)
