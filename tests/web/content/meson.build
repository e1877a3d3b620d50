test(
  'web/test_content',
  executable('test_content', 'test_content.c', include_directories: test_includes, dependencies: [web, stage, cmocka]),
  env: test_env,
  suite: 'unit',
)

foreach name : ['Alive', 'Playlists', 'Uploads']
  test(
    'web_content.' + name,
    python,
    args: ['-m', 'unittest', 'e2e.test_web_content.' + name],
    env: test_env,
    depends: [programs, office_helper],
    suite: 'e2e',
    timeout: 900,
  )
endforeach
