cmocka = dependency('cmocka', include_type: 'system')
python = import('python').find_installation('/usr/bin/python3')
test_includes = include_directories('.')
programs = [swelter, swelterctl, worker_parts, estimator_parts, model_tool, disk_helper, fetch_tool]

test_env = environment({
  'SWELTER_BUILD': meson.project_build_root(),
  'SWELTER_SOURCE': meson.project_source_root(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
  # GLib's own allocator would hide faults from the sanitizers.
  'G_SLICE': 'always-malloc',
  # ThreadSanitizer cannot see GLib's locks, so it keeps to our own code. The worker's threads are
  # all the libraries', and it gets no reports.
  'TSAN_OPTIONS': 'ignore_noninstrumented_modules=1:halt_on_error=1:include_if_exists='
  + meson.current_source_dir() / 'tsan/%b',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

fixtures = declare_dependency(
  link_with: static_library('fixtures', 'render/fixtures.c', dependencies: [depth, render]),
  dependencies: [depth, render],
)

foreach name, needs : {
  'base/test_base': base,
  'base/test_image': base,
  'base/test_scope': base,
  'cec/test_television': cec,
  'fleet/test_release': fleet,
  'input/test_gesture': input,
  'output/test_pace': output,
  'player/test_player': player,
  'player/test_rotation': player,
  'render/check_kernels': render,
  'render/test_coarse': fixtures,
  'render/test_compositor': fixtures,
  'render/test_depth': fixtures,
  'render/test_effects': fixtures,
  'render/test_layers': fixtures,
  'render/test_plain_card': render,
  'render/test_transitions': fixtures,
  'show/test_config': show,
  'show/test_table': show,
  'show/test_when': show,
}
  program = executable(
    name.split('/')[1],
    name + '.c',
    include_directories: test_includes,
    dependencies: [needs, cmocka],
  )
  test(name, program, env: test_env, suite: 'unit', timeout: 300)
endforeach

# Other builds only compile them, which lets the analysers see them.
foreach name, needs : {'config': show, 'fleet': fleet, 'placeholder': base, 'request': control, 'web': web}
  target = build_target(
    'fuzz_' + name,
    'fuzz' / name + '.c',
    include_directories: test_includes,
    target_type: get_option('fuzz') ? 'executable' : 'static_library',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: needs,
  )
  if get_option('fuzz')
    test(name, find_program('fuzz/run'), args: target, env: test_env, suite: 'fuzz', timeout: 0)
  endif
endforeach

programs += shared_module(
  'standin',
  files('output/standin.c', 'output/standin_card.c', 'output/standin_cec.c', 'output/standin_drm.c', 'output/standin_fbdev.c'),
  name_prefix: '',
  include_directories: test_includes,
  dependencies: [glib, output.partial_dependency(compile_args: true, includes: true)],
  override_options: 'b_sanitize=none',
)
programs += shared_module(
  'slow_drawing',
  'output/slow_drawing.c',
  name_prefix: '',
  dependencies: [glib, pixman],
  override_options: 'b_sanitize=none',
)

programs += shared_module('dead_dns', 'e2e/dead_dns.c', name_prefix: '', override_options: 'b_sanitize=none')

subdir('media')
subdir('parse')
subdir('table')
# No test of threads runs the page.
threaded_programs = programs
programs += [fleet_tool, web_tool, office_helper]
programs += shared_module('sudden_end', 'fleet/sudden_end.c', name_prefix: '', override_options: 'b_sanitize=none')
subdir('web')

foreach machine : ['aarch64', 'arm']
  test(machine, find_program('render/cross'), args: machine, suite: ['cross', 'once', 'slow'], timeout: 300)
endforeach

# `once` is left out under the sanitizers, and `threaded` is what ThreadSanitizer runs.
# `slow` is left out of the quick run of scripts/test.
foreach name, suites : {
  'auto_depth.Cache': [],
  'auto_depth.Estimates': [],
  'auto_depth.FullModel': ['once', 'slow'],
  'auto_depth.Idle': ['once', 'threaded'],
  'auto_depth.Maps': [],
  'auto_depth.Running': [],
  'clips': [],
  'confinement': ['threaded'],
  'control': ['threaded'],
  'corpus': ['once', 'slow'],
  'dates': ['once'],
  'displays': [],
  'drip': [],
  'drivers': ['threaded'],
  'fetch': [],
  'fleet': [],
  'fleet_plays': [],
  'fleet_home': [],
  'fleet_releases.Deploy': [],
  'fleet_releases.Faults': [],
  'folders': ['threaded'],
  'formats': [],
  'heavy_clips': ['threaded'],
  'includes': [],
  'install': ['once', 'slow'],
  'living': [],
  'manual': ['once'],
  'model': [],
  'pace': [],
  'pictures': [],
  'playlists': [],
  'releases': [],
  'render': [],
  'run': ['threaded'],
  'sources': ['threaded'],
  'structure': ['once'],
  'svg': [],
  'sync': [],
  'tables': [],
  'televisions': [],
  'text': ['threaded'],
  'video': ['threaded'],
  'workers': [],
  'zones': [],
  'zones_running': ['threaded'],
}
  test(
    name,
    python,
    args: ['-m', 'unittest', 'e2e.test_' + name],
    env: test_env,
    depends: programs,
    suite: ['e2e', suites],
    # Its map is made at idle priority, for which the other tests would leave no time.
    is_parallel: name != 'auto_depth.Idle',
    timeout: 900,
  )
endforeach
test('soak', python, args: ['-m', 'bench.soak', '300'], env: test_env, depends: programs, suite: ['once', 'slow'], timeout: 900)

fuse = dependency('fuse3', version: '>= 3.12', required: false, include_type: 'system')
fault_tools = []
if fuse.found()
  fault_tools += executable('faultfs', 'faults/faultfs.c', dependencies: [fuse, glib], override_options: 'b_sanitize=none')
  fault_tools += shared_module(
    'stepped_clock',
    'faults/stepped_clock.c',
    name_prefix: '',
    dependencies: glib,
    override_options: 'b_sanitize=none',
  )
  # They mostly wait, so each class is a test of its own.
  foreach name : [
    'random.Random',
    'random.WithZones',
    'state',
    'storage.Failing',
    'storage.Hung',
    'storage.HungClips',
    'storage.HungZones',
    'storage.Lagging',
    'workers.Descriptors',
    'workers.Killed',
    'workers.Slow',
  ]
    test(
      name,
      python,
      args: ['-m', 'unittest', 'faults.test_' + name],
      env: test_env,
      depends: [programs, fault_tools],
      suite: name in ['storage.Hung', 'workers.Killed'] ? ['faults', 'threaded'] : 'faults',
      timeout: 900,
    )
  endforeach
endif

alias_target('threaded', threaded_programs, fault_tools)

gles = [dependency('egl', required: false), dependency('glesv2', required: false)]
if gles[0].found() and gles[1].found()
  bench_frames = executable(
    'bench_frames',
    files('bench/bench_frames.c', 'bench/rivals.c', 'bench/scenario.c'),
    dependencies: [fixtures, cairo, gles],
  )
  benchmark('frames', bench_frames, verbose: true, timeout: 1800)
  bench_rounds = executable(
    'bench_rounds',
    files('bench/bench_rounds.c', 'bench/rivals.c', 'bench/scenario.c'),
    dependencies: [fixtures, cairo, gles],
  )
  benchmark('release', python, args: ['-m', 'bench.release'], env: test_env, depends: [programs, bench_rounds], verbose: true, timeout: 3600)
endif

fleet_boxes = executable('fleet_boxes', 'bench/fleet_boxes.c', dependencies: fleet)
benchmark('fleet', python, args: ['-m', 'bench.fleet'], env: test_env, depends: [programs, fleet_boxes], verbose: true, timeout: 900)
# The model cross-compiles its own. This one keeps the file building.
executable('traced_frames', files('bench/traced_frames.c', 'bench/scenario.c'), dependencies: fixtures)
benchmark('arm', python, args: ['-m', 'bench.arm'], env: test_env, verbose: true, timeout: 900)
benchmark('service', python, args: ['-m', 'bench.service'], env: test_env, depends: programs, verbose: true, timeout: 1800)

# It needs the package, so scripts/test runs it and a plain `meson test` does not.
test(
  'guest',
  python,
  args: ['-m', 'guest.test_guest'],
  env: test_env,
  depends: [programs, fault_tools, executable('touch', 'guest/touch.c', override_options: 'b_sanitize=none')],
  suite: 'guest',
  timeout: 1800,
)
# It fetches Debian's ARM libraries first, so it is left out in the same way.
test(
  'armhf',
  find_program('arm/run'),
  args: ['armhf', 'e2e.test_pictures', 'e2e.test_control.State', 'e2e.test_video.Video.test_colour_bars'],
  suite: 'arm',
  timeout: 900,
)
add_test_setup('default', exclude_suites: ['faults', 'guest', 'arm'], is_default: true)
add_test_setup('all')
