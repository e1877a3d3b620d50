daemon_needs = [stage, output, input, control, disk, state, jansson, libsystemd]
daemon_lib = static_library(
  'daemon',
  files(
    'alerts.c',
    'bindings.c',
    'commands.c',
    'config.c',
    'config_snapshot.c',
    'daemon.c',
    'documents.c',
    'live_variables.c',
    'metrics.c',
    'play.c',
    'playback.c',
    'request.c',
    'screens.c',
    'screenshots.c',
    'service.c',
    'slide_lists.c',
    'stage_assignment.c',
    'status.c',
    'wall_clock.c',
  ),
  dependencies: daemon_needs,
)
daemon = declare_dependency(link_with: daemon_lib, dependencies: daemon_needs)
