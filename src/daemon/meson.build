daemon_needs = [stage, output, input, control, state, jansson, libsystemd]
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
    'errand.c',
    'metrics.c',
    'plays.c',
    'reload.c',
    'saving.c',
    'screens.c',
    'screenshot.c',
    'service.c',
    'status.c',
    'variables.c',
    'watcher.c',
  ),
  dependencies: daemon_needs,
)
daemon = declare_dependency(link_with: daemon_lib, dependencies: daemon_needs)
