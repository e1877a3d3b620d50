show_needs = [command, dependency('yaml-0.1'), libevdev]
show_lib = static_library(
  'show',
  files(
    'colour.c',
    'document.c',
    'effect_reader.c',
    'fetch_record.c',
    'files.c',
    'input_reader.c',
    'listing.c',
    'overlay_reader.c',
    'playlist.c',
    'reader.c',
    'screen_reader.c',
    'show.c',
    'show_files.c',
    'slide_reader.c',
    'source_reader.c',
    'spec.c',
    'values.c',
    'when.c',
    'when_reader.c',
  ),
  dependencies: show_needs,
)
show = declare_dependency(link_with: show_lib, dependencies: show_needs)
