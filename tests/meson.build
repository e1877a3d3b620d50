cmocka = dependency('cmocka', include_type: 'system')
python = import('python').find_installation()
test_includes = include_directories('.')
programs = [swelter, swelterctl, worker_parts]

test_env = environment({
  'SWELTER_BUILD': meson.project_build_root(),
  'SWELTER_SOURCE': meson.project_source_root(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
  # GLib's own allocator would hide faults from the sanitizers.
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

foreach folder : [
  'base',
  'command',
  'show',
  'render',
  'media',
  'output',
  'control',
  'input',
  'state',
  'player',
  'daemon',
  'e2e',
  'fuzz',
  'guest',
  'bench',
]
  subdir(folder)
endforeach
