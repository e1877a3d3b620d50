test(
  'web/test_access',
  executable('test_access', 'test_access.c', include_directories: test_includes, dependencies: [web, cmocka]),
  env: test_env,
  suite: 'unit',
)
# One of them mostly waits, so each class is a test of its own.
foreach name : ['Guards', 'Logins', 'Pairing', 'Routes', 'Screen']
  test(
    'web_access.' + name,
    python,
    args: ['-m', 'unittest', 'e2e.test_web_access.' + name],
    env: test_env,
    depends: programs,
    suite: 'e2e',
    timeout: 900,
  )
endforeach

subdir('content')
subdir('manage')
subdir('page')
