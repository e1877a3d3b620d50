paths = {'BINDIR': prefix / get_option('bindir'), 'PICTURES': pictures_dir}

foreach unit : ['swelter.service', 'swelter-fetch.service']
  configure_file(
    input: unit + '.in',
    output: unit,
    configuration: paths,
    install_dir: get_option('unit_dir'),
  )
endforeach
install_data('swelter.socket', install_dir: get_option('unit_dir'))
install_data('sysusers.conf', rename: 'swelter.conf', install_dir: 'lib/sysusers.d')
configure_file(
  input: 'tmpfiles.conf.in',
  output: 'swelter.conf',
  configuration: paths,
  install_dir: 'lib/tmpfiles.d',
)
