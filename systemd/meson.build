paths = {'BINDIR': prefix / get_option('bindir'), 'CONFIG': config_dir, 'PICTURES': pictures_dir, 'CONTENT': content_dir}

foreach unit : ['swelter.service', 'swelter-fetch.service', 'swelter-fleet.service', 'swelter-web.service']
  configure_file(
    input: unit + '.in',
    output: unit,
    configuration: paths,
    install_dir: get_option('unit_dir'),
  )
endforeach
install_data('swelter.socket', install_dir: get_option('unit_dir'))
install_data('sysusers-fleet.conf', rename: 'swelter-fleet.conf', install_dir: 'lib/sysusers.d')
foreach suffix : ['', '-web']
  install_data(f'sysusers@suffix@.conf', rename: f'swelter@suffix@.conf', install_dir: 'lib/sysusers.d')
  configure_file(
    input: f'tmpfiles@suffix@.conf.in',
    output: f'swelter@suffix@.conf',
    configuration: paths,
    install_dir: 'lib/tmpfiles.d',
  )
endforeach
