foreach name : [
  'folders',
  'render',
  'run',
  'sync',
]
  test(
    name,
    python,
    args: ['-m', 'unittest', 'e2e.test_' + name],
    env: test_env,
    depends: programs,
    suite: 'e2e',
    timeout: 600,
  )
endforeach
