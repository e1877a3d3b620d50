install_subdir('../assets', install_dir: data_dir)
install_subdir('examples', install_dir: data_dir)
install_data('fleet.yaml', install_dir: data_dir)
install_subdir('mosquitto', install_dir: data_dir)
install_data('demo.yaml', install_dir: data_dir / 'examples')

demo = 'variables:' + import('fs').read('demo.yaml').split('\nvariables:')[1]
default_config = configure_file(
  input: 'swelter.yaml.in',
  output: 'swelter.yaml',
  configuration: {
    'CONTENT': content_dir,
    'PICTURES': pictures_dir,
    'DEMO': demo.replace('\nslides:', '\nfallback:').replace('../assets', data_dir / 'assets').strip(),
  },
)
meson.add_install_script('../scripts/install-config', default_config, config_dir)
install_emptydir(pictures_dir)
