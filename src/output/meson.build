output_needs = [base, libsystemd, libudev, dependency('libdrm', version: '>=2.4.114', include_type: 'system')]
output_lib = static_library(
  'output',
  files(
    'backend.c',
    'card.c',
    'commit.c',
    'console.c',
    'display.c',
    'fbdev.c',
    'head.c',
    'list.c',
    'modes.c',
    'pipe.c',
    'properties.c',
    'virtual.c',
    'y4m.c',
  ),
  dependencies: output_needs,
)
output = declare_dependency(link_with: output_lib, dependencies: output_needs)
