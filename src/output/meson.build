output_needs = [base, libsystemd, libudev, dependency('libdrm', version: '>=2.4.114', include_type: 'system')]
output_lib = static_library(
  'output',
  files(
    'assign.c',
    'backend.c',
    'card.c',
    'commit.c',
    'committer.c',
    'connectors.c',
    'console.c',
    'display.c',
    'fbdev.c',
    'flips.c',
    'head.c',
    'list.c',
    'modes.c',
    'pipe.c',
    'properties.c',
    'scanout.c',
    'virtual.c',
    'y4m.c',
  ),
  dependencies: output_needs,
)
output = declare_dependency(link_with: output_lib, dependencies: output_needs)
