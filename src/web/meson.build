subdir('content')
subdir('manage')

web_needs = [
  command,
  media,
  player,
  dependency('libmicrohttpd', version: '>=0.9.74', include_type: 'system'),
  dependency('libsodium', include_type: 'system'),
  content_needs,
  manage_needs,
]
web_lib = static_library(
  'web',
  files(
    'access.c',
    'account_fields.c',
    'account_file.c',
    'accounts.c',
    'daemon_client.c',
    'exchange.c',
    'http_server.c',
    'invitation.c',
    'listener.c',
    'login_routes.c',
    'page_files.c',
    'pairing.c',
    'peers.c',
    'people_routes.c',
    'router.c',
    'screen_routes.c',
    'secrets.c',
    'throttle.c',
    'url.c',
  ),
  content_sources,
  manage_sources,
  dependencies: web_needs,
)
web = declare_dependency(link_with: web_lib, dependencies: web_needs)
web_tool = executable('swelter-web', 'main.c', dependencies: web, install: true)

page_dir = meson.current_source_dir() / 'page'
install_subdir(page_dir, install_dir: data_dir / 'web', strip_directory: true)
# Uninstalled, it finds the page under $SWELTER_BUILD.
run_command('ln', '-sfn', page_dir, meson.project_build_root() / 'web', check: true)
