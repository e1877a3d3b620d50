cec_needs = [base, libsystemd]
cec_lib = static_library('cec', files('adapter.c', 'remote.c', 'television.c'), dependencies: cec_needs)
cec = declare_dependency(link_with: cec_lib, dependencies: cec_needs)
