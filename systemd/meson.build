paths = {'BINDIR': prefix / get_option('bindir'), 'PICTURES': pictures_dir}

configure_file(
  input: 'swelter.service.in',
  output: 'swelter.service',
  configuration: paths,
  install_dir: get_option('unit_dir'),
)
install_data('swelter.socket', install_dir: get_option('unit_dir'))
install_data('sysusers.conf', rename: 'swelter.conf', install_dir: 'lib/sysusers.d')
configure_file(
  input: 'tmpfiles.conf.in',
  output: 'swelter.conf',
  configuration: paths,
  install_dir: 'lib/tmpfiles.d',
)
