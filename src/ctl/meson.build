swelterctl = executable(
  'swelterctl',
  files('main.c', 'print.c'),
  dependencies: [command],
  install: true,
)
install_data(
  'completion.bash',
  rename: 'swelterctl',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
