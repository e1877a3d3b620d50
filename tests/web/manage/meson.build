foreach name : ['test_csv_file', 'test_play_log', 'test_swap']
  program = executable(
    name,
    name + '.c',
    include_directories: test_includes,
    dependencies: [web, data_parser, cmocka],
  )
  test('web/' + name, program, env: test_env, suite: 'unit')
endforeach

test(
  'web_manage',
  python,
  args: ['-m', 'unittest', 'e2e.test_web_manage'],
  env: test_env,
  depends: programs,
  suite: 'e2e',
  timeout: 900,
)

benchmark('page', python, args: ['-m', 'bench.page'], env: test_env, depends: programs, verbose: true, timeout: 1800)
