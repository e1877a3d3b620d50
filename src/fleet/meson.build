fleet_needs = [show, dependency('libmosquitto', version: '>=2.0', include_type: 'system')]
fleet_needs += cc.find_library('csv', has_headers: 'csv.h')
fleet_sources = files(
  '../ctl/print.c',
  'agent.c',
  'alert_part.c',
  'answers.c',
  'box_status.c',
  'broker.c',
  'command_part.c',
  'config.c',
  'daemon_link.c',
  'dial.c',
  'home_assistant.c',
  'home_assistant_entities.c',
  'forget.c',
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
  'reply.c',
  'roster.c',
  'run_agent.c',
  'send.c',
  'state_file.c',
  'subcommand.c',
  'topics.c',
)

fleet_lib = static_library('fleet', fleet_sources, dependencies: fleet_needs)
fleet = declare_dependency(link_with: fleet_lib, dependencies: fleet_needs)
fleet_tool = executable('swelter-fleet', 'main.c', dependencies: fleet, install: true)
