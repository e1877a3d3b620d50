fleet_needs = [show, dependency('libmosquitto', version: '>=2.0', include_type: 'system')]
fleet_needs += cc.find_library('csv', has_headers: 'csv.h')
fleet_sources = files(
  'agent.c',
  'box_status.c',
  'broker.c',
  'config.c',
  'daemon_link.c',
  'dial.c',
  'home_assistant.c',
  'home_assistant_entities.c',
  'list.c',
  'message.c',
  'operator.c',
  'parts.c',
  'plays/collect.c',
  'plays/counter.c',
  'plays/ledger.c',
  'plays/report.c',
  'plays/tally.c',
  'program.c',
  'rclone.c',
  'roster.c',
  'run_agent.c',
  'subcommand.c',
  'topics.c',
)

fleet_lib = static_library('fleet', fleet_sources, dependencies: fleet_needs)
fleet = declare_dependency(link_with: fleet_lib, dependencies: fleet_needs)
fleet_tool = executable('swelter-fleet', 'main.c', dependencies: fleet, install: true)
