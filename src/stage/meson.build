stage_lib = static_library(
  'stage',
  files(
    'alert.c',
    'card.c',
    'compose.c',
    'loader.c',
    'loads.c',
    'notice.c',
    'order.c',
    'piece.c',
    'problems.c',
    'rehearsal.c',
    'sheet.c',
    'slides.c',
    'stage.c',
    'stall.c',
    'tasks.c',
    'typesetter.c',
  ),
  dependencies: [player, render, media],
)
stage = declare_dependency(link_with: stage_lib, dependencies: [player, render, media])
