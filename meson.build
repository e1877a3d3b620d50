project(
  'swelter',
  'c',
  version: '2.0.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    # Fused multiply-adds would make screens on different processors disagree.
    '-ffp-contract=off',
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

prefix = get_option('prefix')
worker_dir = prefix / get_option('libexecdir') / 'swelter'
data_dir = prefix / get_option('datadir') / 'swelter'
config_dir = prefix / get_option('sysconfdir') / 'swelter'
pictures_dir = prefix / get_option('localstatedir') / 'lib/swelter/pictures'
model_dir = prefix / get_option('localstatedir') / 'lib/swelter/models'
content_dir = prefix / get_option('localstatedir') / 'lib/swelter/content'
web_state_dir = prefix / get_option('localstatedir') / 'lib/swelter-web'

build_config = configuration_data()
build_config.set_quoted('SWELTER_VERSION', meson.project_version())
build_config.set_quoted('SWELTER_WORKER_DIR', worker_dir)
build_config.set_quoted('SWELTER_MODEL_DIR', model_dir)
build_config.set_quoted('SWELTER_DATA_DIR', data_dir)
build_config.set_quoted('SWELTER_WEB_STATE_DIR', web_state_dir)
build_config.set_quoted('SWELTER_DEFAULT_SHOW', config_dir / 'swelter.yaml')
build_config.set_quoted('SWELTER_FLEET_CONFIG', config_dir / 'fleet.yaml')
configure_file(output: 'build_config.h', configuration: build_config)
includes = include_directories('.', 'include')

glib = dependency('glib-2.0', version: '>=2.72', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')
libsystemd = dependency('libsystemd', include_type: 'system')
libudev = dependency('libudev', include_type: 'system')
libevdev = dependency('libevdev', include_type: 'system')
libm = cc.find_library('m')
threads = dependency('threads')

# Each module may use only those above it.
foreach module : [
  'base',
  'command',
  'parse',
  'show',
  'disk',
  'player',
  'depth',
  'render',
  'media',
  'output',
  'input',
  'cec',
  'control',
  'state',
  'stage',
  'daemon',
  'cli',
  'model',
  'fetch',
  'ctl',
  'web',
  'fleet',
]
  subdir('src' / module)
endforeach

# Two ways to run it without installing it: build/swelter, and `meson devenv`.
configure_file(input: 'scripts/uninstalled', output: 'swelter', copy: true)
configure_file(input: 'scripts/uninstalled', output: 'swelter-fetch', copy: true)
configure_file(input: 'scripts/uninstalled', output: 'swelter-web', copy: true)
configure_file(input: 'scripts/uninstalled', output: 'swelter-fleet', copy: true)
meson.add_devenv({'SWELTER_BUILD': meson.project_build_root()})

subdir('config')
subdir('systemd')
subdir('docs')
if get_option('tests')
  subdir('tests')
endif
