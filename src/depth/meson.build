depth_lib = static_library(
  'depth',
  files(
    'cutout.c',
    'edges.c',
    'graphic.c',
    'grid.c',
    'layers.c',
    'slab.c',
    'snap.c',
    'subject.c',
  ),
  dependencies: [base],
)
depth = declare_dependency(link_with: depth_lib, dependencies: [base])
