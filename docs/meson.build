scdoc = find_program('scdoc', native: true, required: false)
if scdoc.found()
  foreach page : ['swelter.1', 'swelterctl.1', 'swelter-fetch.1', 'swelter-fleet.1', 'swelter-web.1', 'swelter.5', 'swelter-protocol.7']
    custom_target(
      input: f'man/@page@.scd',
      output: page,
      command: scdoc,
      feed: true,
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man' + page.split('.')[1],
    )
  endforeach
endif
