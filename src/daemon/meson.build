daemon_needs = [stage, output, input, control, disk, state, jansson, libsystemd]
daemon_lib = static_library(
  'daemon',
  files(
    'alerts.c',
    'bindings.c',
    'calendar.c',
    'casting.c',
    'catalogue.c',
    'commands.c',
    'daemon.c',
    'documents.c',
    'list.c',
    'metrics.c',
    'plays.c',
    'reload.c',
    'reloader.c',
    'screens.c',
    'screenshot.c',
    'service.c',
    'status.c',
    'variables.c',
  ),
  dependencies: daemon_needs,
)
daemon = declare_dependency(link_with: daemon_lib, dependencies: daemon_needs)
