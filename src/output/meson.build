output_needs = [base, libsystemd, libudev, dependency('libdrm', version: '>=2.4.114', include_type: 'system')]
output_lib = static_library(
  'output',
  files(
    'backend.c',
    'console.c',
    'display.c',
    'fbdev.c',
    'pace.c',
    'pipe.c',
    'virtual.c',
    'y4m.c',
    'kms/card.c',
    'kms/commit.c',
    'kms/committer.c',
    'kms/connector.c',
    'kms/crtc_assignment.c',
    'kms/dumb_buffer.c',
    'kms/flip_timing.c',
    'kms/heads.c',
    'kms/modes.c',
    'kms/properties.c',
  ),
  dependencies: output_needs,
)
output = declare_dependency(link_with: output_lib, dependencies: output_needs)
