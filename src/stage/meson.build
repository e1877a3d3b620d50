stage_lib = static_library(
  'stage',
  files(
    'compose.c',
    'loader.c',
    'notice.c',
    'order.c',
    'problems.c',
    'rehearsal.c',
    'sheet.c',
    'slides.c',
    'stage.c',
    'tasks.c',
    'typesetter.c',
  ),
  dependencies: [player, render, media],
)
stage = declare_dependency(link_with: stage_lib, dependencies: [player, render, media])
