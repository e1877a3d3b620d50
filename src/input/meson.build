input_needs = [base, libsystemd, libudev, libevdev, dependency('libinput')]
input_lib = static_library(
  'input',
  files(
    'input.c',
    'gesture.c',
  ),
  dependencies: input_needs,
)
input = declare_dependency(link_with: input_lib, dependencies: input_needs)
