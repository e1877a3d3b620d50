state_needs = [disk, jansson]
state_lib = static_library('state', files('store.c', 'stored_state.c'), dependencies: state_needs)
state = declare_dependency(link_with: state_lib, dependencies: state_needs)
