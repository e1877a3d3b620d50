# They try the page's scripts, which the sanitizers do not see. The routes have tests of their own.
foreach name : ['Desktop', 'Phone', 'Words']
  test(
    'web_page.' + name,
    python,
    args: ['-m', 'unittest', 'e2e.test_web_page.' + name],
    env: test_env,
    depends: programs,
    suite: ['e2e', 'once'],
    timeout: 900,
  )
endforeach
