control_needs = [command, libsystemd]
control_lib = static_library('control', files('clients.c', 'server.c'), dependencies: control_needs)
control = declare_dependency(link_with: control_lib, dependencies: control_needs)
