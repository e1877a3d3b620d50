command_needs = [base, jansson]
command_lib = static_library(
  'command',
  files(
    'address.c',
    'command.c',
    'slide_event.c',
    'verbs.c',
    'words.c',
  ),
  dependencies: command_needs,
)
command = declare_dependency(link_with: command_lib, dependencies: command_needs)
