stage_lib = static_library(
  'stage',
  files(
    'alert.c',
    'card.c',
    'compose.c',
    'loader.c',
    'loads.c',
    'notice.c',
    'load_key.c',
    'part_job.c',
    'problems.c',
    'offline_stage.c',
    'loaded_slide.c',
    'slides.c',
    'stage.c',
    'stall.c',
    'tasks.c',
    'part_updater.c',
  ),
  dependencies: [player, render, media],
)
stage = declare_dependency(link_with: stage_lib, dependencies: [player, render, media])
